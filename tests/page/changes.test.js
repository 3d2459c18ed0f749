// What a run's gates came to, and the expected values that moved, on the page and in the report.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { pageTest } from "./harness.js";
import { deferred, rule } from "./model.js";

const files = {
  "guides/money.md": rule,
  "evals/shop.yaml": `version: 1
cases:
  - id: count
    question: How many orders are there?
    expect: [{ type: result_scalar, sql: SELECT count(*) FROM orders }]
  - id: revenue
    question: What did each region earn?
    expect:
      - type: result_matches
        sql: SELECT region, sum(amount) AS earned FROM orders WHERE NOT refunded GROUP BY 1
`,
};
const environment = { DATACHARTER_TOKEN_READ: "reader", DATACHARTER_TOKEN_ADMIN: "admin" };

async function seeMoves(tab) {
  await tab.see("h2", "2 expected values moved");
  await tab.see(".moved tr", /count34\+33%$/);
  await tab.see(".moved tr", "↳ earned for north104227");
  await tab.page.locator(".moved a", { hasText: "revenue" }).click();
  await tab.see(".case[open] .trial", "4227");
}

pageTest("moved values are in a comparison, a run and its report", { files, environment }, async (site, tab) => {
  const before = await site.run();
  site.write("orders.csv", `${site.read("orders.csv")}4,north,4217,false\n`);
  const report = site.path("report.html");
  const gate = ["--baseline", before, "--fail-on-regression", "--html", report];
  assert.equal(await site.command("eval", site.workspace, ...gate), 0);
  const after = (await site.call("/runs")).runs[0].id;
  const addresses = [`#/runs/${before}/compare/${after}`, `#/runs/${after}`];

  await tab.signIn("admin");
  for (const address of addresses) {
    await tab.go(address);
    await seeMoves(tab);
  }
  await tab.press("Sign out");
  await tab.signIn("reader");
  for (const address of addresses) {
    await tab.go(address);
    await tab.see(".card", /2 expected values moved.*count.*revenue.*need a query token/);
  }
  site.token = "reader";
  for (const route of [`/runs/${before}/diff/${after}`, `/runs/${after}`])
    assert.doesNotMatch(JSON.stringify(await site.call(route)), /north|earned|"4227/);

  const opened = await site.open(pathToFileURL(report).href);
  await opened.see(".notice", "Gate held");
  await opened.see(".notice", `on 2 cases, with 0 fixed and 0 broken. The baseline is run ${before}.`);
  await opened.see(".card", "What changed since the baselineThe data changed.");
  await seeMoves(opened);
});

pageTest("a gate that failed, or cannot be judged, says so", { files, environment }, async (site, tab) => {
  const before = await site.run();
  site.write("guides/money.md", "Count everything.");
  await site.run({ threshold: 0.9 });
  await tab.signIn("admin");
  await tab.see(".notice.bad", "Gate failed: shop passed 1 of 2 (50%), and the threshold is 90%");

  // The run's own two trials wait, and the gate's fresh samples are refused.
  const { promise: held, resolve: goOn } = deferred();
  let begun = 0;
  site.model.interfere = ({ isFirstTurn }) =>
    isFirstTurn && (++begun <= 2 ? held : { status: 401, error: "Key x4217x" });
  const gated = site.command("eval", site.workspace, "--baseline", before, "--fail-on-regression");
  await tab.page.locator(".live a").click();
  await tab.see(".tile", "Pass rate so far");
  assert.doesNotMatch(await tab.page.textContent("main"), /baseline/);
  goOn();
  assert.equal(await gated, 2);
  await tab.see(".notice.warn", /The regression gate cannot be judged: .*x4217x/);
  await tab.press("Sign out");
  await tab.signIn("reader");
  await tab.see(".notice.warn", "The regression gate cannot be judged.");
  assert.doesNotMatch(await tab.page.textContent("main"), /x4217x/);
});
