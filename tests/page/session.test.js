// Signing in and out, a server that goes away, and what a lesser token sees.

import assert from "node:assert/strict";
import { pageTest } from "./harness.js";

pageTest("a page that has lost its server says how old it is, and unsaved text survives", {}, async (site, tab) => {
  await tab.follow("Guides");
  await tab.editor.fill("Not yet saved.");
  await tab.follow("Runs");
  await tab.see(".empty", "No runs yet");
  await site.stopServer();
  await tab.see("[role=alert]", /This page shows how things stood at .* cannot be reached/);
  await tab.follow("Guides");
  await tab.press("Copy");
  await tab.see("button", "Copied");
  assert.equal(await tab.page.evaluate(() => navigator.clipboard.readText()), "Not yet saved.");

  await site.serve();
  await tab.press("Try again");
  await tab.see(".notice", "may have been restarted");
  assert.equal(await tab.page.getByLabel("Unsaved text of guides/money.md").inputValue(), "Not yet saved.");
  await tab.signIn(site.link);
  assert.equal(await tab.editor.inputValue(), "Not yet saved.");

  await site.stopServer();
  await site.serve();
  await tab.see("h2", "Sign in");
  assert.doesNotMatch(await tab.page.textContent("main"), /Bearer/);
  await tab.page.goto(site.link);
  assert.equal(await tab.editor.inputValue(), "Not yet saved.");
});

pageTest("signing out in one tab signs out all", {}, async (site, tab) => {
  await tab.go(`#/runs/${await site.run()}?case=shop/revenue`);
  await tab.see(".difference", "north");
  const other = await site.open();
  await other.press("Sign out");
  await tab.see("h2", "Sign in");
  assert.doesNotMatch(await tab.page.textContent("body"), /north/);
});

const environment = { DATACHARTER_TOKEN_READ: "reader", DATACHARTER_TOKEN_ADMIN: "admin" };

pageTest("a reader sees verdicts, and a note where the rest would be", { environment }, async (site, tab) => {
  await site.run();
  site.write("evals/broken.yaml", "cases: [");
  await tab.signIn("reader");
  await tab.see(".notice.info", "does not load");
  await tab.follow("Open run");
  await tab.page.locator(".case summary").first().click();
  await tab.see(".case .empty", "need a query token");
  assert.deepEqual(await tab.texts("[role=alert]"), []);
  assert.deepEqual(await tab.texts("nav a"), ["Evals", "Runs"]);
  await tab.go("#/guides");
  await tab.see(".empty", "This is for admins");
});

pageTest("after a sign-out, only an admin gets unsaved text back", { environment }, async (_, tab) => {
  await tab.signIn("admin");
  await tab.follow("Guides");
  await tab.editor.fill("Not yet saved.");
  await tab.press("Sign out");
  await tab.signIn("wrong");
  await tab.see(".notice", "does not know");
  assert.deepEqual(await tab.texts("textarea"), []);
  await tab.signIn("reader");
  await tab.see(".empty", "This is for admins");
  assert.deepEqual(await tab.texts("textarea"), []);
  await tab.press("Sign out");
  await tab.signIn("admin");
  assert.equal(await tab.editor.inputValue(), "Not yet saved.");
});
