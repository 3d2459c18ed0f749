// Why a run's cases failed, and which of its passes were luck.

import { card, h, withCode } from "./dom.js";
import { countOf } from "./format.js";
import { caseLinks } from "./place.js";

const mostUnfolded = 5;
const mostListed = 200;

/** For a reader who may not see a summary, since that quotes SQL. */
const causeInWords = new Map([
  ["filter", "gets a filter wrong"],
  ["scale", "gets the scale wrong"],
  ["join", "gets a join wrong"],
  ["distinct", "handles duplicates wrongly"],
  ["aggregate", "uses the wrong aggregate"],
  ["column", "uses the wrong column"],
  ["table", "reads the wrong table"],
  ["grouping", "groups wrongly"],
  ["order", "gets the order wrong"],
  ["no_answer", "gives no answer"],
]);

/** @param {Cause} cause */
export function causeText({ kind, summary }) {
  if (kind === "unknown") return "No cause was found";
  return ["The agent ", withCode(summary ?? causeInWords.get(kind) ?? kind)];
}

/**
 * What one trial did wrong, or why its pass was luck.
 * @param {Trial} trial
 */
export function diagnosis({ causes, witness }) {
  const line = (/** @type {Cause} */ cause) =>
    h(
      "p",
      "cause",
      h("strong", "", "Cause: "),
      causeText(cause),
      ". ",
      h("span", "muted", cause.confirmed ? "Once mended, its query gives the right result." : "This is not confirmed."),
    );
  return [
    causes.filter((cause) => cause.kind !== "unknown").map(line),
    witness && h("p", "cause", h("strong", "", "Lucky: "), withCode(witness)),
  ];
}

/** @param {Child[]} items */
function listOfSome(items) {
  const list = (/** @type {Child[]} */ some) => h("ul", "causes", some);
  const unlisted = items.length > mostListed && h("p", "muted", `And ${items.length - mostListed} more.`);
  const summary = h("summary", "muted", `${items.length - mostUnfolded} more`);
  return [
    list(items.slice(0, mostUnfolded)),
    items.length > mostUnfolded && h("details", "", summary, list(items.slice(mostUnfolded, mostListed)), unlisted),
  ];
}

/**
 * @param {RunView} view
 * @param {string} address Of the run.
 */
export function causesCard({ causes, suites }, address) {
  if (causes.every((group) => group.kind === "unknown")) return null;
  const names = suites.map((suite) => suite.name);
  const items = causes.map((group) =>
    h(
      "li",
      "step",
      h("div", "spread", h("span", "", causeText(group)), h("strong", "", countOf(group.cases.length, "case"))),
      group.guide && h("p", "muted", "The guide ", h("code", "", group.guide), " already says this."),
      h("div", "chips uncovered", caseLinks(group.cases, names, address, "fail")),
    ),
  );
  return card("Why cases failed", h("span", "muted", "A case is listed under each of its causes"), listOfSome(items));
}

/**
 * @param {RunView} view
 * @param {string} address Of the run.
 */
export function luckyCard({ suites }, address) {
  const names = suites.map((suite) => suite.name);
  const lucky = suites.flatMap(({ name, cases }) => cases.filter((row) => row.lucky).map((row) => ({ name, row })));
  if (lucky.length === 0) return null;
  const items = lucky.map(({ name, row }) =>
    h(
      "li",
      "step",
      h("div", "chips", caseLinks([names.length > 1 ? `${name}/${row.id}` : row.id], names, address, row.verdict)),
      row.witness && h("p", "", withCode(row.witness)),
    ),
  );
  const counted = lucky.some(({ row }) => row.verdict === "pass") ? "passes" : "failures";
  const meaning = `These cases met their checks, though the agent was not right. This run counts them as ${counted}.`;
  return card("Lucky passes", null, h("p", "muted", meaning), listOfSome(items));
}
