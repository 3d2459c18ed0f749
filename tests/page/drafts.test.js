// Guides and cases that wait in drafts/ are accepted or dropped.

import assert from "node:assert/strict";
import { pageTest } from "./harness.js";
import { rule } from "./model.js";

pageTest("a drafted guide is shown as a diff, evaluated, and accepted only as it was shown", {}, async (site, tab) => {
  const draft = `${site.read("guides/money.md")}${rule}\r\n`;
  await tab.follow("Drafts");
  await tab.see(".empty", "No drafts");
  site.write("guides/drafts/money.md", draft);
  await tab.see(".lines .pass", rule);
  await tab.press("Evaluate");
  await tab.see(".tile", /Lift of the proposal\+50%/);

  await tab.follow("Drafts");
  await tab.page.route(
    "**/accept",
    (route) => {
      site.write("guides/money.md", "Written meanwhile.\n");
      return route.continue();
    },
    { times: 1 },
  );
  await tab.press("Accept");
  await tab.see("[role=alert]", "changed on disk");
  await tab.see(".lines .fail", "Written meanwhile.");
  await tab.press("Accept");
  await tab.see(".notice", "The draft is now guides/money.md");
  assert.equal(site.read("guides/money.md"), draft);
  assert.equal(site.has("guides/drafts/money.md"), false);
});

const files = {
  "charter.yaml": "version: 1\nsources:\n  orders: {type: csv, path: orders.csv}\n",
  "evals/shop.yaml": "version: 1\ncases: [{question: Why, expected_answer: Because}]\n",
};

pageTest("the cases that `draft` writes are accepted or dropped one by one", { files }, async (site, tab) => {
  assert.equal(await site.command("draft", site.workspace), 0);
  await tab.follow("Drafts");
  await tab.see("h2", "evals/drafts/tables.yaml");
  const [first, second, ...rest] = await tab.texts(".reviewed strong");
  for (const question of [first, second]) {
    await tab.page.getByLabel(question).check();
    await tab.button("Accept").dblclick();
    await tab.seeNo(".reviewed strong", question);
  }
  await tab.see(".notice", "Moved 1 case to evals/tables.yaml");

  await tab.page.getByLabel("ticked").check();
  await tab.press("Drop");
  await tab.see(".empty", "No drafts");
  assert.deepEqual(tab.questions, [`Delete ${rest.length} drafted cases?`]);
  const { tasks } = await site.call("/tasks");
  assert.deepEqual(
    tasks.map((task) => task.question),
    ["Why", first, second],
  );
});

const revenue = (id) => `  - id: ${id}
    question: What did each region earn, for ${id}?
    expect: [{ type: result_matches, sql: "SELECT region, sum(amount) FROM orders WHERE NOT refunded GROUP BY 1" }]
`;
const failing = { "evals/shop.yaml": `version: 1\ncases:\n${revenue("sales")}${revenue("finance")}` };

pageTest("a rule that `improve` has proven is accepted, and mends its cases", { files: failing }, async (site, tab) => {
  const sql = "SELECT region, sum(amount) FROM orders WHERE NOT refunded GROUP BY 1";
  site.model.interfere = ({ system, isFirstTurn }) => isFirstTurn && /`[^`]*NOT [^`]*refunded/.test(system) && { sql };
  await site.run();
  assert.equal(await site.command("improve", site.workspace, "--hold-out", "0"), 0);
  await tab.go(`#/runs/${(await site.call("/runs")).runs[0].id}`);
  await tab.see(".notice", "an experiment for improve");
  await tab.follow("Drafts");
  await tab.see(".lines .pass", "refunded");
  await tab.press("Accept");
  await tab.see(".empty", "No drafts");
  await tab.follow("Evals");
  await tab.see(".tile", /Pass rate0%/);
  await tab.press("Run");
  await tab.see(".tile", /Pass rate100%/);
});

pageTest(
  "a draft that would undo a later edit asks first, and one that changes or goes says so",
  {},
  async (site, tab) => {
    site.write("guides/drafts/money.md", `${site.read("guides/money.md")}${rule}\r\n`);
    site.write("evals/drafts/shop.yaml", failing["evals/shop.yaml"]);
    await tab.follow("Drafts");
    await tab.see(".lines .pass", rule);
    assert.deepEqual(await tab.texts(".notice"), []);

    const edited = `${site.read("guides/money.md")}A later rule.\r\n`;
    site.write("guides/money.md", edited);
    await tab.see(".notice", "changed on disk. It was read again");
    await tab.see(".notice", "removes 1 line of guides/money.md");
    tab.agrees = false;
    await tab.press("Accept");
    assert.match(tab.questions.join(), /removes 1 line/);

    site.remove("guides/drafts/money.md");
    await tab.see(".notice", "The draft guides/money.md is no longer there");
    assert.equal(site.read("guides/money.md"), edited);
    await tab.page.getByLabel("for sales").check();
    await tab.page.getByLabel("for finance").check();
    site.write(
      "evals/drafts/shop.yaml",
      `version: 1\ncases:\n${revenue("sales")}${revenue("finance")}    tags: [unread]\n`,
    );
    await tab.see(".check", "1 of 2 cases ticked");
    assert.ok(await tab.page.getByLabel("for sales").isChecked());
  },
);
