// A whole run: its header, its figures and a row for each case.

import { CaseList } from "./cases.js";
import { badge, h, refill } from "./dom.js";
import { moment, percent } from "./format.js";
import { extentBadges, extentOf, runNotices } from "./notices.js";
import { scorecard } from "./scorecard.js";

/**
 * @param {RunView} view
 * @param {Child} actions
 */
function runHeading(view, actions) {
  const { run, suites } = view;
  const fact = (/** @type {string} */ name, /** @type {Child} */ value) =>
    value && h("div", "", h("dt", "label", name), h("dd", "", value));
  const refs = suites.map((suite) =>
    h("div", "", h("code", "", suite.ref), suites.length > 1 && h("span", "muted", ` ${percent(suite.pass_rate)}`)),
  );
  return [
    h(
      "div",
      "title",
      h("h1", "", "Run ", h("code", "", run.id)),
      badge(run.status),
      extentBadges(extentOf(view)),
      h("div", "actions", actions),
    ),
    h(
      "dl",
      "facts",
      fact("Started", moment(run.started)),
      fact("Trigger", run.trigger),
      fact("Model", run.model),
      fact("Judge", run.judge_model),
      fact("Samples", run.samples > 1 && run.samples),
      fact(suites.length > 1 ? "Suites" : "Suite", refs),
      fact("Data fingerprint", h("code", "", run.fingerprint)),
      fact("Commit", run.commit && h("code", "", run.commit.slice(0, 10))),
    ),
  ];
}

/**
 * `update` draws a later state of the run, and leaves the cases that are open as they are.
 * @param {RunView} view
 * @param {TrialSource} trialsOf
 * @param {string} address Of the run.
 * @param {{actions?: Child, underHeading?: Child}} [extras]
 */
export function runPage(view, trialsOf, address, { actions, underHeading } = {}) {
  const heading = h("div", "contents");
  const figures = h("div", "contents");
  const cases = new CaseList(view, trialsOf);
  const update = (/** @type {RunView} */ now) => {
    refill(heading, [now.run, now.suites.map((suite) => suite.pass_rate)], () => runHeading(now, actions));
    refill(figures, now, () => [runNotices(now), scorecard(now, address)]);
    cases.update(now);
  };
  update(view);
  cases.scrollToLinked();
  return { elements: [heading, underHeading, figures, cases.element], update };
}
