// The trend, and what it says of regressions.

import assert from "node:assert/strict";
import { pageTest } from "./harness.js";
import { rule } from "./model.js";

const steady = "version: 1\ncases: [{question: How many are there, expect: [{type: result_scalar, equals: 3}]}]\n";
const files = { "guides/money.md": rule, "evals/a-deleted.yaml": steady, "evals/b-steady.yaml": steady };

pageTest("any suite's regression is shown with its run, until it has recovered", { files }, async (site, tab) => {
  const chosenSuite = () => tab.page.getByLabel("Suite", { exact: true }).inputValue();
  await site.run();
  site.remove("evals/a-deleted.yaml");
  await tab.page.locator("option", { hasText: "a-deleted (deleted)" }).waitFor({ state: "attached" });
  assert.equal(await chosenSuite(), "b-steady");

  site.write("guides/money.md", "Count everything.");
  const fall = await site.run();
  await tab.see(".notice.warn", new RegExp(`Regression in shop.*guide money.md was edited.*This was run ${fall} on`));
  await tab.see(".notice code", `runs blame -w ${site.workspace} ${fall}`);
  assert.equal(await chosenSuite(), "shop");
  assert.equal(await tab.page.locator(".ring").count(), 1);
  const heights = await tab.page.locator(".dot").evaluateAll((dots) => dots.map((dot) => dot.getAttribute("cy")));
  assert.deepEqual(heights, ["0%", "50%"]);

  await tab.follow("Compare the two runs");
  await tab.see(".tile", /Change−33%/);
  await tab.see(".lines .fail", rule);
  await tab.page.getByRole("link", { name: "shop/revenue" }).click();
  await tab.see(".difference", "north");

  site.write("guides/money.md", rule);
  const mended = await site.run();
  await tab.go("#/?suite=shop");
  await tab.see(".notice.info", new RegExp(`This was run ${fall} on .* It has recovered: run ${mended}`));
  assert.deepEqual(await tab.texts(".notice.warn"), []);
});
