// The editors, in which nobody's text is lost unseen.

import assert from "node:assert/strict";
import { pageTest, suite } from "./harness.js";
import { deferred, rule } from "./model.js";

const seeSaved = (tab) => tab.see("[role=status]", /^Saved$/);

async function addFile(tab, noun, name) {
  await tab.page.getByLabel(`Name of a new ${noun}`).fill(name);
  await tab.press("Add");
}

pageTest("a broken suite is rejected at the line at fault", {}, async (site, tab) => {
  const block = "  - question: Q\n    expect:\n      - type: result_scalar\n        sql: |\n";
  await tab.follow("Suites");
  for (const [text, problem] of [
    [suite.replace("result_scalar", "result_scaler"), /Line 5.*result_scalar/],
    [suite.replace('</b>"', "</b>"), /Line 4.*a quote is never closed/],
    [`${suite}${block}          SELECT count(*)\n          FROM orders\n          WHERE nope\n`, /Line 15.*nope/],
  ]) {
    await tab.editor.fill(text);
    await tab.editor.press("Control+s");
    await tab.see(".problems li", problem);
  }
  await tab.see(".copy .wrong", "WHERE nope");
  assert.equal(site.read("evals/shop.yaml"), suite);
});

pageTest("a change on disk is shown before it is replaced, and a later one is refused again", {}, async (site, tab) => {
  await tab.follow("Suites");
  await seeSaved(tab);
  site.write("evals/shop.yaml", `${suite}# harmless\n`);
  await tab.see(".copy", "# harmless");

  await tab.editor.fill(`${suite}# mine\n`);
  site.write("evals/shop.yaml", `${suite}# first\n`);
  await tab.press("Save");
  await tab.see(".conflict .lines .fail", "# first");
  site.write("evals/shop.yaml", `${suite}# second\n`);
  await tab.press("Replace it with my text");
  await tab.see(".conflict .lines .fail", "# second");
  assert.match(site.read("evals/shop.yaml"), /second/);

  tab.agrees = false;
  await tab.press("Discard my text");
  assert.deepEqual(tab.questions, ["Discard your unsaved text of evals/shop.yaml?"]);
  await tab.press("Replace it with my text");
  await seeSaved(tab);
  assert.equal(site.read("evals/shop.yaml"), `${suite}# mine\n`);
});

pageTest("an evaluated change can be gone back to, reverted or saved", {}, async (site, tab) => {
  const evaluate = async () => {
    await tab.editor.fill(`${rule}\n`);
    await tab.press("Evaluate change");
    await tab.see(".tile", /Lift of the proposal\+50%/);
  };
  await tab.follow("Guides");
  await evaluate();
  await tab.follow("Back to the editor");
  assert.equal(await tab.editor.inputValue(), `${rule}\n`);
  await tab.page.goBack();
  await tab.press("Revert");
  await tab.follow("Evals");
  await tab.see("h2", "Latest run: a proposal");
  await tab.follow("Guides");
  assert.equal(await tab.editor.inputValue(), "Amounts are in dollars.\n");

  await evaluate();
  await tab.press("Save the guide");
  await tab.see(".notice", "guides/money.md is saved");
  assert.equal(site.read("guides/money.md"), `${rule}\r\n`);
});

pageTest("a server that replays warns before it evaluates a change", {}, async (site, tab) => {
  await site.command("eval", site.workspace, "--record", site.path("recording.jsonl"));
  await site.stopServer();
  await site.serve(["--replay", site.path("recording.jsonl")]);
  await tab.page.goto(site.link);
  await tab.follow("Guides");
  await tab.editor.fill(rule);
  tab.agrees = false;
  await tab.press("Evaluate change");
  await tab.seeNo("button[aria-disabled]");
  assert.match(tab.questions[0], /replays a recording/);
  assert.equal((await site.call("/runs")).total, 1);
});

pageTest("a new file takes only a name that can be saved, and Ctrl-S works anywhere", {}, async (site, tab) => {
  await tab.follow("Guides");
  await addFile(tab, "guide", "é".repeat(60));
  const refusal = await tab.page.getByLabel("Name of a new guide").evaluate((input) => input.validationMessage);
  assert.match(refusal, /at most 120 bytes/);

  await addFile(tab, "guide", "a #1 & <b>?");
  await tab.see("h2", "guides/a #1 & <b>?.md");
  await tab.editor.fill("First.");
  await tab.editor.press("Control+s");
  await tab.see("button", "Delete");
  await tab.page.keyboard.type(" Second.");
  await tab.page.locator("h1").click();
  await tab.page.keyboard.press("Control+S");
  await seeSaved(tab);
  assert.equal(site.read("guides/a #1 & <b>?.md"), "First. Second.");
  await tab.press("Delete");
  await tab.see("h2", "guides/money.md");
  assert.equal(site.has("guides/a #1 & <b>?.md"), false);

  site.write("charter.yaml", "version: 1\nsources:\n  sales: {type: csv, path: orders.csv}\n");
  await tab.follow("Suites");
  await tab.see("h2", "evals/shop.yaml");
  await addFile(tab, "suite", "finance/new");
  await tab.see("h2", "evals/finance/new.yaml");
  await tab.press("Save");
  await seeSaved(tab);
  assert.match(site.read("evals/finance/new.yaml"), /FROM sales/);
});

pageTest("a slow save leaves alone what was typed on a later visit", {}, async (site, tab) => {
  const leaveAndReturn = async () => {
    await tab.follow("Runs");
    await tab.see("h1", "Runs");
    await tab.follow("Suites");
  };
  const isSave = (request) => request.method() === "PUT";
  const held = deferred();
  await tab.page.route("**/files/*/*", async (route) => {
    if (isSave(route.request())) await held.promise;
    await route.continue();
  });
  await tab.follow("Suites");
  await tab.editor.fill(`${suite}# one\n`);
  await tab.press("Save");
  await leaveAndReturn();
  await tab.editor.fill(`${suite}# two\n`);
  const answered = tab.page.waitForResponse((response) => isSave(response.request()));
  held.resolve();
  await (await answered).finished();
  await leaveAndReturn();
  assert.equal(await tab.editor.inputValue(), `${suite}# two\n`);
  await tab.press("Save");
  await seeSaved(tab);
  assert.equal(site.read("evals/shop.yaml"), `${suite}# two\n`);
});

pageTest(
  "autorun shows its true state, in every tab, with a link to its run",
  { files: { "eval.config.yaml": "\uFEFF{version: 1, retries: 0}\n" } },
  async (site, tab) => {
    const saveGuide = async (text) => {
      await tab.editor.fill(text);
      await tab.press("Save");
    };
    site.model.interfere = () => ({ status: 500, error: "Down" });
    await tab.follow("Guides");
    await tab.page.getByLabel("Autorun").check();
    await tab.see("[role=status]", "Saving a guide starts a run");
    await saveGuide("One.");
    await tab.see(".last-run", "Its last runincomplete");
    await saveGuide("Two.");
    await tab.see("[role=status]", "Next run in");

    const other = await site.open(tab.page.url());
    await other.see("[role=status]", "Next run in");
    await other.page.getByLabel("Autorun").uncheck();
    await tab.see("[role=status]", "Saving a guide starts no run");
    assert.equal(await tab.page.getByLabel("Autorun").isChecked(), false);
    await tab.follow("Its last run");
    await tab.see(".facts", "Triggerautorun");
  },
);
