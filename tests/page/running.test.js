// Starting, watching and stopping runs, with a model that stalls, errs and limits its rate.

import assert from "node:assert/strict";
import { pageTest } from "./harness.js";
import { rule } from "./model.js";

const asksRevenue = ({ question }) => question.includes("earn");

pageTest("a run is watched, cancelled, and resumed from Evals with what it has kept", {}, async (site, tab) => {
  const release = site.model.stall((asked) => asksRevenue(asked) && !asked.isFirstTurn);
  await tab.page.getByLabel("Guides on and off").check();
  await tab.press("Run");
  await tab.see(".live .trial .badge", "agent");
  await tab.see(".live .sql", "SELECT region");
  await tab.see(".live .delay", /No reply for \d/);
  await tab.see(".live", "2 of 4 trials");
  await tab.press("Cancel");
  await tab.see(".badge", "interrupted");
  await tab.see(".actions", "2 of 4 trials kept");
  await tab.press("Resume");
  await tab.see(".live", /2 of 4 trials · 0 failed · 2 active/);
  release();
  await tab.see(".badge", "complete");
  await tab.see(".tile", /Pass rate50%/);
});

pageTest("presses in quick succession start one run, and the form keeps its choices", {}, async (site, tab) => {
  await tab.page.getByLabel("Samples").fill("2");
  await tab.page.getByLabel("Rank each guide").check();
  // The second press comes just as the first one's work is done, which is when a button is soonest free again.
  await tab.button("Run").evaluate(async (button) => {
    button.click();
    while (!document.querySelector(".live, .tile")) await new Promise((resolve) => setTimeout(resolve, 5));
    await new Promise((resolve) => setTimeout(resolve, 100));
    button.click();
  });
  await tab.see("h2", "Latest run");
  await tab.seeNo("button[aria-disabled]");
  assert.equal((await site.call("/runs")).total, 1);

  await tab.page.reload();
  assert.equal(await tab.page.getByLabel("Samples").inputValue(), "2");
  assert.ok(await tab.page.getByLabel("Rank each guide").isChecked());
});

pageTest("the verdicts of an open run fill in, and Runs sees it end", {}, async (site, tab) => {
  const releaseAll = site.model.stall();
  const { id } = await site.call("/runs", "POST");
  await tab.go(`#/runs/${id}`);
  await tab.see(".tile", "Nothing is graded yet");
  const list = await site.open(`${new URL(site.link).origin}/#/runs`);
  await list.see("tbody .badge", "running");
  await tab.page.locator(".case summary").last().click();
  await tab.page.getByLabel("Search cases").fill("earn");
  releaseAll();
  await tab.see(".case > summary .badge", "fail");
  await tab.see(".case[open] .difference", "north");
  await tab.see(".tile", /Pass rate50%/);
  assert.ok(await tab.page.getByLabel("Search cases").evaluate((input) => input === document.activeElement));
  await list.see("tbody .badge", "complete");
});

pageTest("errors and waits are shown with their reasons", { flags: ["--retries", "1"] }, async (site, tab) => {
  const limited = { status: 429, error: "Too many tokens a minute", headers: { "Retry-After": "60" } };
  let hasErred = false;
  site.model.interfere = async (asked) => {
    if (!asksRevenue(asked)) return { status: 500, error: "The shard is on fire", headers: { "Retry-After": "0" } };
    while (!hasErred) await new Promise((resolve) => setTimeout(resolve, 50));
    return limited;
  };
  await tab.press("Run");
  await tab.see(".live", "1 of 2 trials · 0 failed · 1 error");
  await tab.see(".live .notice", /1 trial ended in an error.*The shard is on fire/);
  hasErred = true;
  await tab.see(".live .notice", /will be sent again.*Too many tokens a minute/);
  await tab.see(".live .delay", /Asking again in \d/);
});

pageTest(
  "errors without the guides are counted, and no lift stands beside a rate of other cases",
  { files: { "guides/money.md": rule }, flags: ["--retries", "0"] },
  async (site, tab) => {
    site.model.interfere = (asked) =>
      !asked.system.includes(rule) && !asksRevenue(asked) && { status: 500, error: "The shard is on fire" };
    await site.run({ compare_guides: true });
    await tab.see(".notice", /1 case ended in an error: 1 under “Guides off”.*The shard is on fire/);
    await tab.see(".tile", /Guide lift–1 case without a verdict on both sides/);
    await tab.see(".effect", "Of the 1 case graded on both sides, 100% passed with it and 0% without.");
    await tab.follow("See 1 failure");
    await tab.see(".case summary", /count.*Guides off: error.*The shard is on fire/);
    assert.equal(await tab.page.locator(".case").count(), 1);
  },
);

pageTest("a run of another process offers no Cancel, and claims no time once it is killed", {}, async (site, tab) => {
  site.model.stall();
  const { child } = site.spawn(["eval", site.workspace]);
  await tab.see(".live", "Another process runs it");
  assert.equal(await tab.button("Cancel").count(), 0);
  child.kill("SIGKILL");
  await tab.see(".tile", /Time–Not recorded/);
});

pageTest(
  "tabs that watch runs leave connections to cancel with, and a hidden one keeps none",
  {},
  async (site, first) => {
    site.model.stall();
    for (const samples of [1, 2]) await site.call("/runs", "POST", { samples });
    const tabs = [];
    while (tabs.length < 3) {
      const tab = tabs.length === 0 ? first : await site.open();
      for (const panel of [0, 1]) await tab.page.locator(".live").nth(panel).locator(".trial").first().waitFor();
      tabs.push(tab);
    }
    const last = tabs[2];
    assert.equal(await last.page.locator(".live .sql").count(), 0);
    // A headless tab is never hidden.
    for (const { page } of tabs.slice(0, 2)) {
      await page.evaluate(() => {
        Object.defineProperty(document, "hidden", { value: true, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
      });
    }
    await last.see(".live .sql", "SELECT");
    const resumed = site.context.waitForEvent("request", (request) => /events\?after=[1-9]/.test(request.url()));
    await first.page.evaluate(() => delete document.hidden);
    await resumed;
    await tabs[1].page.evaluate(() => delete document.hidden);
    for (const left of [1, 0]) {
      await last.press("Cancel");
      for (const { page } of tabs) await page.locator(".live").nth(left).waitFor({ state: "detached" });
    }
  },
);
