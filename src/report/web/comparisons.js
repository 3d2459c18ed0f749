// A run's comparisons: each effect with its interval, and the cases that it rests on.

import { card, h } from "./dom.js";
import { countOf, describeP, isSignificant, percent, signedPercent } from "./format.js";
import { caseLinks } from "./place.js";

/** @param {Pick<Comparison, "effect" | "p_value" | "gained" | "lost">} comparison */
function finding({ effect, p_value, gained, lost }) {
  if (effect === null || p_value === null) return "Not measured: no case was graded on both sides";
  if (gained.length + lost.length === 0) return "No verdict changed";
  const doubt = isSignificant(p_value) || effect === 0 ? "" : ", too few to tell from chance";
  return `Fixed ${gained.length}, broke ${lost.length} · ${describeP(p_value)}${doubt}`;
}

/**
 * A bar from zero to the effect, under a whisker for its interval, on an axis from −100% to +100%.
 * @param {string} title
 * @param {Pick<Comparison, "effect" | "low" | "high" | "p_value" | "gained" | "lost" | "unpaired">} comparison
 * @param {string} [remark]
 * @param {Child} [detail]
 */
export function effectRow(title, comparison, remark = "", detail = null) {
  const { effect, low, high, p_value, unpaired } = comparison;
  const span = (/** @type {string} */ name, /** @type {number} */ from, /** @type {number} */ to) =>
    h("span", { class: name, "--from": (Math.min(from, to) + 1) / 2, "--to": (Math.max(from, to) + 1) / 2 });
  const interval = low === null ? "" : `${signedPercent(low)} to ${signedPercent(high)}`;
  const tone = `${(effect ?? 0) < 0 ? "down" : "up"} ${isSignificant(p_value) ? "sure" : "unsure"}`;
  return h(
    "div",
    "effect",
    h("div", "", h("strong", "", title), remark && h("span", "muted", ` ${remark}`)),
    h("div", "effect-figure", h("strong", "", signedPercent(effect)), h("span", "muted", ` ${interval}`)),
    h(
      "div",
      { class: "axis", role: "img", "aria-label": `${signedPercent(effect)}, 95% interval ${interval}` },
      effect !== null && [span(`bar ${tone}`, 0, effect), span("whisker", low ?? 0, high ?? 0)],
    ),
    h("p", "muted", finding(comparison), unpaired > 0 && ` · ${countOf(unpaired, "case")} left out`),
    detail,
  );
}

export function effectScale() {
  return h(
    "div",
    { class: "scale", "aria-hidden": "true" },
    ...["−100%", "0", "+100%"].map((mark) => h("span", "", mark)),
  );
}

/** @param {Comparison} comparison */
function subjectOf({ kind, subject }) {
  if (kind === "guides") return "All guides";
  if (kind === "docs") return "All docs";
  return kind === "proposal" ? `Proposed ${subject}` : subject;
}

/**
 * @param {Comparison} comparison
 * @param {RunView} view
 * @param {string} address Of the run.
 */
function evidenceOf({ pairs, unpaired, passed_without, gained, lost }, { suites }, address) {
  const names = suites.map((suite) => suite.name);
  const group = (/** @type {string} */ label, /** @type {string[]} */ cases, /** @type {string} */ tone) =>
    cases.length > 0 && h("div", "chips uncovered", h("span", "muted", label), caseLinks(cases, names, address, tone));
  const passedWith = passed_without + gained.length - lost.length;
  return [
    // The run's pass rate is over other cases, and so does not differ from the other side's by this effect.
    pairs > 0 &&
      unpaired > 0 &&
      h(
        "p",
        "muted",
        `Of the ${countOf(pairs, "case")} graded on both sides, ${percent(passedWith / pairs)} passed with it and `,
        `${percent(passed_without / pairs)} without.`,
      ),
    group("Pass only with it", gained, "pass"),
    group("Pass only without it", lost, "fail"),
  ];
}

const legend = () => h("span", "muted", "Change in pass rate, with its 95% interval");

/**
 * @param {RunView} view
 * @param {string} address Of the run.
 */
export function liftCard(view, address) {
  const rows = view.comparisons
    .filter((one) => one.kind !== "ablation")
    .map((one) => effectRow(subjectOf(one), one, "", evidenceOf(one, view, address)));
  return rows.length > 0 && card("Lift", legend(), rows, effectScale());
}

/**
 * @param {RunView} view
 * @param {string} address Of the run.
 * @param {Child} [aside]
 */
export function rankingCard(view, address, aside = legend()) {
  const sizeOf = (/** @type {string} */ name) =>
    `~${countOf(view.run.guides.find((guide) => guide.name === name)?.tokens ?? 0, "token")}`;
  const rows = view.comparisons
    .filter((one) => one.kind === "ablation")
    .sort((a, b) => (b.effect ?? -2) - (a.effect ?? -2))
    .map((one, i) => effectRow(`${i + 1}. ${one.subject}`, one, sizeOf(one.subject), evidenceOf(one, view, address)));
  return rows.length > 0 && card("Guide ranking", aside, rows, effectScale());
}
