// Each suite's pass rate over its runs, coloured by trigger, with regressions marked and explained.

import { build, card, empty, fill, h, select } from "../../report/web/dom.js";
import { moment, percent } from "../../report/web/format.js";
import { currentPlace, remember } from "../../report/web/place.js";
import { path } from "./api.js";
import { measuresWorkspace, regressionNotice, standing } from "./regressions.js";

/** @type {[string, string][]} */
const spans = [
  ["30", "Last 30 runs"],
  ["100", "Last 100 runs"],
  ["1000", "Last 1,000 runs"],
];
const colouredTriggers = ["manual", "ci", "autorun", "watch", "proposal"];

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {import("../../report/web/dom.js").Attributes} attributes
 * @param {Child[]} children
 */
function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const triggerClass = (/** @type {string} */ trigger) => `by-${colouredTriggers.includes(trigger) ? trigger : "other"}`;

/**
 * One stop for the Tab key; the arrows move between its points.
 * @param {KeyboardEvent & {target: Element}} event
 */
function moveAlong(event) {
  const { key, target } = event;
  const next = key === "ArrowLeft" ? target.previousElementSibling : key === "ArrowRight" && target.nextElementSibling;
  if (!(next instanceof SVGElement)) return;
  event.preventDefault();
  next.focus();
}

/**
 * Coordinates are percentages, so the chart fits any width without being drawn again.
 * @param {Point[]} points
 * @param {Map<string, Regression>} regressions By run.
 * @param {Accuracy} accuracy
 */
function chart(points, regressions, accuracy) {
  const placed = points.map((point, i) => ({
    point,
    x: `${points.length > 1 ? (100 * i) / (points.length - 1) : 50}%`,
    y: `${100 - 100 * (point.pass_rate ?? 0)}%`,
  }));
  const describe = (/** @type {Point} */ { pass_rate, trigger, status, started, run }) =>
    [
      percent(pass_rate),
      trigger,
      status !== "complete" && status,
      regressions.has(run) && "regression",
      moment(started),
    ]
      .filter(Boolean)
      .join(" · ");
  const caption = h("span", "muted caption", `Latest: ${describe(points[points.length - 1])}`);
  const explanation = h("div", "feedback");
  const explain = (/** @type {Point} */ point) => {
    const regression = regressions.get(point.run);
    if (regression) fill(explanation, regressionNotice(regression, accuracy.history));
  };
  const lastFall = points.findLast((point) => regressions.has(point.run));
  // One that still stands is explained at the top of the view.
  if (lastFall && !standing(accuracy, null).some((one) => one === regressions.get(lastFall.run))) explain(lastFall);

  const grid = [0, 25, 50, 75, 100].map((level) => [
    svg("line", { class: "grid", x1: 0, x2: "100%", y1: `${100 - level}%`, y2: `${100 - level}%` }),
    svg("text", { x: -12, y: `${100 - level}%` }, `${level}%`),
  ]);
  const joined = placed.filter(({ point }) => measuresWorkspace(point));
  const line = joined
    .slice(1)
    .map(({ x, y }, i) => svg("line", { class: "path", x1: joined[i].x, y1: joined[i].y, x2: x, y2: y }));
  const radius = points.length > 100 ? 2 : points.length > 30 ? 3.5 : 5;
  const marks = placed.map(({ point, x, y }, i) => {
    const attend = () => {
      fill(caption, describe(point));
      explain(point);
    };
    return svg(
      "a",
      {
        class: `point ${triggerClass(point.trigger)}`,
        href: path`#/runs/${point.run}`,
        "aria-label": describe(point),
        tabindex: i === points.length - 1 ? 0 : -1,
        onpointerenter: attend,
        onfocus: attend,
      },
      regressions.has(point.run) && svg("circle", { class: "ring", cx: x, cy: y, r: radius + 5 }),
      svg("circle", { class: measuresWorkspace(point) ? "dot" : "dot hollow", cx: x, cy: y, r: radius }),
    );
  });
  const legend = [...new Set(points.map((point) => point.trigger))].map((trigger) =>
    h("span", `key ${triggerClass(trigger)}`, trigger),
  );
  if (lastFall) legend.push(h("span", "key regressed", "regression"));
  return [
    h(
      "div",
      "plot",
      svg(
        "svg",
        { role: "group", "aria-label": "Pass rate by run" },
        grid,
        line,
        svg("g", { onkeydown: moveAlong }, marks),
      ),
    ),
    h("div", "spread", h("div", "row muted", legend), caption),
    explanation,
  ];
}

/**
 * It opens on a suite that has regressed if there is one, and on a deleted suite only if there is no other.
 * @param {Accuracy} accuracy
 * @param {string[] | null} present The workspace's suites, if it loads.
 */
export function trendCard(accuracy, present) {
  const { history, regressions } = accuracy;
  const graded = history.filter((point) => point.pass_rate !== null && point.status !== "running");
  const down = standing(accuracy, present).map((one) => one.suite);
  const rankOf = (/** @type {string} */ name) => (down.includes(name) ? 0 : (present?.includes(name) ?? true) ? 1 : 2);
  const labelOf = (/** @type {string} */ name) => name + [" (regressed)", "", " (deleted)"][rankOf(name)];
  const suites = [...new Set(graded.map((point) => point.suite))].sort((a, b) => rankOf(a) - rankOf(b));
  if (suites.length === 0)
    return card("Trend", null, empty("No trend yet", "Each run of a whole suite adds a point. Replays do not."));

  const { state } = currentPlace();
  const chosen = {
    suite: suites.find((name) => name === state.get("suite")) ?? suites[0],
    span: spans.find(([span]) => span === state.get("span"))?.[0] ?? spans[0][0],
  };
  const body = h("div", "stacked");
  const draw = () => {
    const points = graded.filter((point) => point.suite === chosen.suite).slice(-Number(chosen.span));
    const ofSuite = regressions.filter((one) => one.suite === chosen.suite);
    fill(body, chart(points, new Map(ofSuite.map((one) => [one.run, one])), accuracy));
  };
  const choose = (/** @type {"suite" | "span"} */ name) => (/** @type {string} */ value) => {
    chosen[name] = value;
    remember(name, value);
    draw();
  };
  draw();
  const suiteChoice =
    (suites.length > 1 || rankOf(suites[0]) === 2) &&
    select(
      "Suite",
      suites.map((name) => [name, labelOf(name)]),
      chosen.suite,
      choose("suite"),
    );
  return card("Trend", h("div", "row", suiteChoice, select("Span", spans, chosen.span, choose("span"))), body);
}
