// A suite's regressions, each with its run and what has become of it since.

import { h, notice } from "../../report/web/dom.js";
import { moment, percent } from "../../report/web/format.js";
import { regressionText } from "../../report/web/notices.js";
import { path } from "./api.js";

/** After so many runs at a lower rate, that rate is the suite's own, and no longer news. */
const runsUntilOld = 30;

export const measuresWorkspace = (/** @type {Point} */ point) =>
  point.status === "complete" && point.trigger !== "proposal";

/**
 * A suite has recovered once a later run is back at the median that it fell from.
 * @param {Regression} regression
 * @param {Point[]} history
 */
function aftermath({ run, suite, median }, history) {
  const points = history.filter((point) => point.suite === suite);
  const at = points.findIndex((point) => point.run === run);
  const later = points.slice(at + 1).filter((point) => measuresWorkspace(point) && point.pass_rate !== null);
  return { point: points[at], later, recovery: later.find((point) => (point.pass_rate ?? 0) >= median - 1e-9) };
}

/** @param {Point} point */
const runOn = ({ run, started }) => [h("a", { href: path`#/runs/${run}` }, `run ${run}`), ` on ${moment(started)}`];

/**
 * @param {Regression} regression
 * @param {Point[]} history
 */
export function regressionNotice(regression, history) {
  const { point, later, recovery } = aftermath(regression, history);
  const last = later.at(-1);
  const since = recovery
    ? [" It has recovered: ", runOn(recovery), ` passed ${percent(recovery.pass_rate)}.`]
    : last && [" It has not recovered: ", runOn(last), ` passed ${percent(last.pass_rate)}.`];
  const href = path`#/runs/${regression.reference}/compare/${regression.run}`;
  return notice(
    recovery ? "info" : "warn",
    recovery ? h("strong", "", `An earlier regression in ${regression.suite}`) : regressionText(regression),
    h("p", "", "This was ", runOn(point), ".", since, " ", h("a", { href }, "Compare the two runs")),
  );
}

/**
 * The last regression of each suite that is still down.
 * @param {Accuracy} accuracy
 * @param {string[] | null} suites Those of the workspace, if it loads.
 */
export function standing({ history, regressions }, suites) {
  return [...new Map(regressions.map((one) => [one.suite, one])).values()].filter((regression) => {
    const { later, recovery } = aftermath(regression, history);
    return !recovery && later.length < runsUntilOld && (suites?.includes(regression.suite) ?? true);
  });
}

/**
 * @param {Accuracy} accuracy
 * @param {string[] | null} suites
 */
export function standingRegressions(accuracy, suites) {
  return standing(accuracy, suites).map((regression) => regressionNotice(regression, accuracy.history));
}
