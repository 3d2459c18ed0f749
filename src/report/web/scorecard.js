// A run's figures: the pass rate, the lift and coverage.

import { causesCard, luckyCard } from "./causes.js";
import { baselineCards } from "./changes.js";
import { liftCard, rankingCard } from "./comparisons.js";
import { card, h } from "./dom.js";
import { stackedBar, tile } from "./figures.js";
import { countOf, duration, percent, signedPercent, spending } from "./format.js";

/** The kinds of comparison whose first has a tile, each with its label and the name of its other side. */
const liftTiles = [
  ["guides", "Guide lift", "Guides off"],
  ["docs", "Lift of the docs", "Docs off"],
  ["proposal", "Lift of the proposal", "Current guides"],
];

/**
 * As in the terminal, a lift stands beside the pass rate only if both are over the same cases.
 * @param {Comparison[]} comparisons
 */
function liftTilesOf(comparisons) {
  return liftTiles.map(([kind, label, otherSide]) => {
    const lift = comparisons.find((one) => one.kind === kind);
    if (!lift) return null;
    if (lift.unpaired > 0 || lift.pairs === 0)
      return tile(label, "–", `${countOf(lift.unpaired, "case")} without a verdict on both sides`);
    return tile(label, signedPercent(lift.effect), `${otherSide}: ${percent(lift.passed_without / lift.pairs)}`);
  });
}

/** @param {RunHeader} run */
function timeTile({ status, seconds, usage }) {
  // A run stores its time as it ends, which one that was killed never did.
  const unknown = status === "running" ? "Still running · " : "Not recorded · ";
  return tile("Time", seconds > 0 ? duration(seconds) : "–", seconds === 0 && unknown, spending(usage));
}

/** @param {RunView} view */
function scoreTiles({ run, tally, variants, comparisons, suites }) {
  const lucky = suites.flatMap((suite) => suite.cases.filter((row) => row.lucky && row.verdict === "pass")).length;
  const [main] = variants;
  const running = run.status === "running";
  const counts = [
    lucky > 0 && `${lucky} by luck`,
    tally.failed > 0 && `${tally.failed} failed`,
    tally.errors > 0 && countOf(tally.errors, "error"),
    tally.skipped > 0 && `${tally.skipped} skipped`,
    tally.pending > 0 && `${tally.pending} ${running ? "to come" : "not run"}`,
  ];
  const bar = stackedBar([
    ["pass", tally.passed],
    ["fail", tally.failed],
    ["error", tally.errors],
    ["skipped", tally.skipped + tally.pending],
  ]);
  const ungraded = running ? "Nothing is graded yet" : "Nothing was graded";
  const interval = main.low === null ? ungraded : `95% interval ${percent(main.low)} to ${percent(main.high)}`;
  return h(
    "div",
    "tiles",
    tile(
      running ? "Pass rate so far" : "Pass rate",
      percent(main.pass_rate),
      interval,
      run.threshold !== null && ` · threshold ${percent(run.threshold)}`,
    ),
    tile("Cases passed", `${tally.passed} of ${tally.passed + tally.failed}`, bar, counts.filter(Boolean).join(" · ")),
    liftTilesOf(comparisons),
    timeTile(run),
  );
}

/** @param {RunView} view */
function coverageCard({ coverage }) {
  const layers = Object.entries(coverage.layers);
  const rows = (layers.length > 0 ? layers : Object.entries({ Tables: coverage })).map(
    ([name, { covered, uncovered }]) =>
      h(
        "div",
        "layer",
        h(
          "div",
          "spread",
          h("strong", "", name),
          h("span", "muted", `${covered.length} of ${covered.length + uncovered.length}`),
        ),
        stackedBar([
          ["accent", covered.length],
          ["skipped", uncovered.length],
        ]),
        uncovered.length > 0 &&
          h(
            "div",
            "chips uncovered",
            h("span", "muted", "Not covered"),
            ...uncovered.map((model) => h("code", "chip", model)),
          ),
      ),
  );
  return card(
    "Coverage",
    h("span", "muted", `${percent(coverage.fraction)} of ${layers.length > 0 ? "models" : "tables"}`),
    rows,
  );
}

/**
 * @param {RunView} view
 * @param {string} address Of the run.
 */
export function scorecard(view, address) {
  return [
    scoreTiles(view),
    baselineCards(view, address),
    h("div", "columns", causesCard(view, address), luckyCard(view, address)),
    h("div", "columns", liftCard(view, address), rankingCard(view, address), coverageCard(view)),
  ];
}
