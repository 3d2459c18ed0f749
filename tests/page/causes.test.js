// Why cases failed, which passes were luck, and what the docs are worth.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { charter, pageTest } from "./harness.js";
import { rule } from "./model.js";

const files = {
  "guides/money.md": "Never count orders that are `refunded`.",
  "evals/shop.yaml": `version: 1
cases:
  - id: count
    question: How many orders are over nothing?
    expect: [{ type: result_scalar, sql: SELECT count(*) FROM orders WHERE amount > 0 }]
  - id: revenue
    question: What did each region earn?
    expect:
      - type: result_matches
        sql: SELECT region, sum(amount) FROM orders WHERE NOT refunded GROUP BY 1
`,
};
const environment = { DATACHARTER_TOKEN_READ: "reader", DATACHARTER_TOKEN_ADMIN: "admin" };

async function seeDiagnoses(tab) {
  await tab.see(".tile", "1 by luck");
  await tab.see(".causes li", /The agent leaves out .*refunded.*1 caseThe guide money.md already says this/);
  await tab.see(".causes li", /^count.*amount > 0/);
  await tab.page.locator(".causes a", { hasText: "revenue" }).click();
  await tab.see(".case[open] .cause", /Cause: .*refunded.*Once mended/);
  await tab.page.locator(".case summary", { hasText: "lucky" }).click();
  await tab.see(".case[open] .cause", /Lucky: .*amount > 0/);
}

pageTest("causes and lucky passes are on the page and in the report", { files, environment }, async (site, tab) => {
  await site.run();
  await tab.signIn("admin");
  await seeDiagnoses(tab);
  await site.command("runs", "show", "last", "-w", site.workspace, "--html", site.path("report.html"));
  await seeDiagnoses(await site.open(pathToFileURL(site.path("report.html")).href));

  await tab.press("Sign out");
  const reply = tab.page.waitForResponse(/\/runs\/\w+$/);
  await tab.signIn("reader");
  await tab.see(".causes li", "The agent gets a filter wrong");
  await tab.see(".case .badge", "lucky");
  assert.doesNotMatch(await (await reply).text(), /refunded|amount/);
});

const documented = charter.replace("path: orders.csv}", `path: orders.csv, context: {orders: "${rule}"}}`);

pageTest("the run form measures the docs' lift", { files: { "charter.yaml": documented } }, async (_, tab) => {
  await tab.page.getByLabel("Docs on and off").check();
  await tab.press("Run");
  await tab.see(".tile", "Lift of the docs+50%Docs off: 50%");
  await tab.see(".effect", /All docs.*Pass only with itrevenue/);
});
