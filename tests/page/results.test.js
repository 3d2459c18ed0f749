// Reading a run, on the page and in the HTML report, and comparing two.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { charter, pageTest, suite } from "./harness.js";
import { hostile, rule } from "./model.js";

async function openFailure({ page, see, texts }) {
  await page.getByLabel("Failures only").check();
  assert.equal(await page.locator(".case").count(), 1);
  await page.locator(".case summary").press("Enter");
  await see(".difference", "north");
  assert.deepEqual(await texts(".trial h3"), ["Guides on", "Guides off"]);
  await see(".trial td", "12345678901234567891");
  await see(".trial .prose", hostile);
  assert.equal(await page.locator("main img, main b").count(), 0);
}

pageTest("a failed case opens as text, on the page and in a report that loads nothing", {}, async (site, tab) => {
  await tab.see(".empty", "No results yet");
  assert.doesNotMatch(tab.page.url(), /token/);
  await site.run({ compare_guides: true });
  await tab.follow("Open run");
  await openFailure(tab);
  await tab.page.reload();
  await tab.see(".difference", "north");
  const [zip] = await Promise.all([tab.page.waitForEvent("download"), tab.press("Export zip")]);
  assert.equal(readFileSync(await zip.path(), "latin1").slice(0, 2), "PK");

  await site.command("runs", "show", "last", "-w", site.workspace, "--html", site.path("report.html"));
  const report = await site.open(pathToFileURL(site.path("report.html")).href);
  await openFailure(report);
  assert.equal(await report.page.evaluate(() => performance.getEntriesByType("resource").length), 0);
});

pageTest(
  "a ranking names its cases and outlasts the next run, and the address holds the variant",
  { files: { "guides/refunds.md": rule } },
  async (site, tab) => {
    const id = await site.run({ ablate: true });
    await site.run();
    await tab.see(".card", new RegExp(`Guide rankingFrom an earlier run, ${id}`));
    await tab.see(".effect", /refunds.md.*Pass only with itrevenue/);
    await tab.page.route("**/transcript", (route) => route.abort(), { times: 1 });
    await tab.page.locator(".effect a").click();
    await tab.see(".case [role=alert]", "cannot be reached");
    await tab.press("Try again");
    await tab.page.getByLabel("Variant").selectOption("without-refunds.md");
    await tab.page.reload();
    assert.equal(await tab.page.getByLabel("Variant").inputValue(), "without-refunds.md");
    await tab.see(".difference", "north");

    await tab.page.setViewportSize({ width: 375, height: 700 });
    await tab.follow("Runs");
    await tab.see("tbody tr:last-child .badge", "ranking");
    assert.ok(await tab.page.locator(".scroll").evaluate((list) => list.scrollWidth <= list.clientWidth));
  },
);

const manyCases = Array.from(
  { length: 101 },
  (_, i) => `  - {id: c${i}, question: "Why ${i}?", expected_answer: Because.}\n`,
);

pageTest(
  "a run that skips every case says so, and the address holds the page of cases",
  { files: { "evals/judged.yaml": `version: 1\ncases:\n${manyCases.join("")}` } },
  async (site, tab) => {
    await site.run({ suites: ["judged"] });
    await tab.see(".badge", "all skipped");
    await tab.see(".notice", "every case needs the judge");
    await tab.follow("Open run");
    await tab.press("Next");
    await tab.page.reload();
    await tab.see(".pager", "101 to 101 of 101 cases");
  },
);

async function compareLastTwo(tab) {
  await tab.follow("Runs");
  for (const row of [0, 1]) await tab.page.locator("tbody input").nth(row).check();
  await tab.press("Compare");
}

pageTest("a partial run is marked wherever its score is, and a link scrolls to its case", {}, async (site, tab) => {
  await site.run();
  const id = await site.run({ task_ids: ["count"] });
  await tab.see("h2", "Latest run: part of a suite");
  await tab.follow("Open run");
  await tab.see(".title:has(h1) .badge", "partial: 1 case");
  await compareLastTwo(tab);
  await tab.see(".tile .badge", "partial: 1 case");

  await tab.go(`#/runs/${id}?case=shop/count`);
  await tab.see(".trial", "count");
  await tab.page.waitForFunction(() => scrollY > 0);
});

pageTest(
  "a comparison tells a suite that was not run from one that was removed, and gives each run's status",
  { files: { "evals/other.yaml": suite }, flags: ["--retries", "0"] },
  async (site, tab) => {
    await site.run();
    site.model.interfere = ({ question }) => question.includes("earn") && { status: 500, error: "Down" };
    const later = await site.run({ suites: ["shop"] });
    await compareLastTwo(tab);
    await tab.see(".step", `Not in run ${later} (2)other/countother/revenue`);
    await tab.see(".tile", /incomplete1 of 1 case passed, and 1 had no verdict/);
    assert.doesNotMatch(await tab.page.textContent("main"), /Removed/);
  },
);

pageTest("each data test is reported, and no verdict outlasts a later try", {}, async (site, tab) => {
  site.write("charter.yaml", `${charter}  typo: {type: unique, relation: orders, column: idd}\n`);
  site.write("evals/broken.yaml", "cases: [");
  await tab.see(".notice", "broken.yaml");
  await tab.press("Run tests");
  await tab.see(".tests li", /idspass/);
  await tab.see(".tests li", /regionsfail/);
  await tab.see(".tests li", /typoerror.*no column 'idd'/);

  site.remove("orders.csv");
  await tab.press("Run tests");
  await tab.see("[role=alert]", "orders.csv");
  assert.deepEqual(await tab.texts(".tests .badge"), []);
});
