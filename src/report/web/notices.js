// What a reader must know before trusting a run's figures.

import { h, notice, withCode } from "./dom.js";
import { countOf, nameSome, variantTitle } from "./format.js";

/** @typedef {{partial: boolean, cases: number, skipped: number}} Extent `cases` is 0 when it is not known. */

/**
 * @param {RunView} view
 * @returns {Extent}
 */
export function extentOf({ run, suites, tally }) {
  const cases = suites.reduce((count, suite) => count + suite.cases.length, 0);
  return { partial: run.partial, cases, skipped: tally.skipped };
}

/** @param {Extent} extent */
const isAllSkipped = ({ cases, skipped }) => cases > 0 && skipped === cases;

/**
 * Marks a run whose pass rate is not its suites' score.
 * @param {Extent} extent
 */
export function extentBadges(extent) {
  const { partial, cases } = extent;
  return [
    partial && h("span", "badge warn", cases > 0 ? `partial: ${countOf(cases, "case")}` : "partial"),
    isAllSkipped(extent) && h("span", "badge warn", "all skipped"),
  ];
}

/** @param {Regression} regression */
export function regressionText({ explanation: [headline, ...rest] }) {
  return [h("strong", "", headline), h("p", "", withCode(rest.join(" ")))];
}

/**
 * An error under any variant leaves the run incomplete, though the pass rate counts only the first.
 * @param {RunView} view
 */
function errorsNotice({ variants, suites }) {
  const erred = suites.flatMap((suite) => suite.cases.filter((row) => row.by_variant.includes("error")));
  if (erred.length === 0) return null;
  const counts = variants.flatMap(({ name }, i) => {
    const count = erred.filter((row) => row.by_variant[i] === "error").length;
    return count > 0 ? `${count} under “${variantTitle(name)}”` : [];
  });
  return notice(
    "warn",
    h("strong", "", `${countOf(erred.length, "case")} ended in an error`),
    variants.length > 1 && `: ${nameSome(counts)}`,
    ". An error is not a wrong answer, so no figure counts it.",
    erred[0].error && h("p", "", `The first, ${erred[0].id}, met this. ${erred[0].error}`),
  );
}

/** @param {RunView} view */
function gatesNotice({ gates }) {
  const any = (/** @type {Verdict} */ verdict) => gates.some((gate) => gate.verdict === verdict);
  const lines = gates.map(({ verdict, text }) => h("p", "", verdict === "pass" ? text : h("strong", "", text)));
  return lines.length > 0 && notice(any("fail") ? "bad" : any("error") ? "warn" : "info", lines);
}

/** @param {RunView} view */
export function runNotices(view) {
  const { run, regressions, baseline } = view;
  const extent = extentOf(view);
  const confirmed = baseline?.broken.filter((one) => one.confirmed).map((one) => one.id) ?? [];
  return [
    run.stop_reason && notice("bad", run.stop_reason),
    run.status === "interrupted" &&
      notice("warn", "This run was interrupted. Its figures cover only the cases that ended."),
    errorsNotice(view),
    gatesNotice(view),
    run.experiment &&
      notice(
        "info",
        `This run is an experiment for ${run.trigger}. It asks only the cases that it needs, so its figures are not the workspace's score.`,
      ),
    isAllSkipped(extent) &&
      !run.experiment &&
      notice("warn", "Nothing was graded: every case needs the judge, which was off. Run again with the judge on."),
    run.partial &&
      notice("warn", `This run took only ${countOf(extent.cases, "case")}. Its figures are not a whole suite's score.`),
    run.trigger === "proposal" &&
      notice("info", "This run tried proposed guides. Its figures are not the score of the saved ones."),
    regressions.map((regression) => notice("warn", regressionText(regression))),
    baseline &&
      notice(
        confirmed.length > 0 || baseline.dropped ? "bad" : "info",
        `${baseline.headline.replace(/\.$/, "")}. The baseline is run ${baseline.run}.`,
        baseline.dropped && " The cases as a whole fell by more than chance explains.",
        confirmed.length > 0 && ` Confirmed: ${nameSome(confirmed)}.`,
      ),
    run.data_changed.length > 0 &&
      notice("info", `The data changed since the earlier runs of ${nameSome(run.data_changed)}.`),
    run.replay_of && notice("info", `Replayed from a recording of ${run.replay_of}. No model was asked.`),
    run.notes?.map((note) => notice("info", note)),
  ];
}
