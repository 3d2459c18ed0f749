import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { describeP, percent } from "../../src/report/web/format.js";

test("the page words a score as the terminal does", () => {
  const wording = JSON.parse(readFileSync(new URL("../report/wording.json", import.meta.url), "utf8"));
  for (const [rate, words] of Object.entries(wording.percent)) assert.equal(percent(Number(rate)), words);
  for (const [value, words] of Object.entries(wording.p)) assert.equal(describeP(Number(value)), words);
});
