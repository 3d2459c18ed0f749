// What differs from an earlier run: its inputs, and the expected values that moved.

import { card, h, notice, table } from "./dom.js";
import { asSentence, countOf } from "./format.js";
import { caseLinks } from "./place.js";

const mostMoves = 200;

/** @param {MovedPart} part */
function placeOf({ row, column, total, before, after }) {
  if (before === null || after === null) return before === null ? "a new row" : "a lost row";
  return [total && "total of ", h("code", "", column), row && [" for ", h("code", "", row)]];
}

/**
 * A row for the value or the table's shape, and one for each part of a table that changed.
 * @param {MovedValue} moved
 * @param {Child} link
 */
function movedRows({ before, after, change, remarks = [], parts = [] }, link) {
  const row = (/** @type {Child[]} */ ...cells) => h("tr", "", ...cells.map((cell) => h("td", "", cell ?? "–")));
  return [
    row(link, before, after, asSentence([change, ...remarks].filter(Boolean).join("; "))),
    ...parts.map((part) => row(["↳ ", placeOf(part)], part.before, part.after, part.change)),
  ];
}

/**
 * @param {MovedValues} values
 * @param {(name: string) => Child} linkTo
 */
export function movedCard({ unrecorded, moved }, linkTo) {
  if (unrecorded > 0)
    return notice("info", "The earlier run holds no expected values, so one that moved would go unseen.");
  if (moved.length === 0) return null;
  const meaning =
    "Cases are graded against the new values, so a pass does not show that those are right. " +
    "Check that they were meant to move.";
  const shown = moved.slice(0, mostMoves);
  const rows = () => shown.flatMap((one) => movedRows(one, linkTo(one.case)));
  return card(
    `${countOf(moved.length, "expected value")} moved`,
    null,
    notice("warn", meaning),
    "after" in moved[0]
      ? h("div", "moved", table(["Case", "Before", "Now", "Change"], rows()))
      : [
          h("div", "chips uncovered", ...shown.map((one) => linkTo(one.case))),
          h("p", "muted", "The values come from the data, so they need a query token."),
        ],
    moved.length > mostMoves && h("p", "muted", `And ${moved.length - mostMoves} more.`),
  );
}

/**
 * @param {RunView} view
 * @param {string} address Of the run.
 */
export function baselineCards({ baseline }, address) {
  if (!baseline) return null;
  const { values, changes = [] } = baseline;
  const lines = changes.map((change) => h("p", "", `${asSentence(change)}.`));
  return [
    movedCard(values, (name) => caseLinks([name], null, address)),
    lines.length > 0 && card("What changed since the baseline", null, h("div", "step", lines)),
  ];
}
