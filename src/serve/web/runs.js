// The list of runs, from which two can be chosen to compare.

import { badge, empty, h, refill, table } from "../../report/web/dom.js";
import { stackedBar } from "../../report/web/figures.js";
import { countOf, duration, moment, nameSome, percent } from "../../report/web/format.js";
import { extentBadges } from "../../report/web/notices.js";
import { currentPlace } from "../../report/web/place.js";
import { api, path } from "./api.js";

const runsAtOnce = 50;
const headings = ["", "Run", "Pass rate", "Status", "Trigger", "Suites", "Model", "Started", "Time"];

/**
 * @param {ListedRun} run
 * @param {Child} tick
 */
function runRow(run, tick) {
  const bar = stackedBar([
    ["pass", run.passed],
    ["skipped", run.graded - run.passed],
  ]);
  const marks = [
    extentBadges(run),
    run.regressed && h("span", "badge fail", "regression"),
    run.ranks_guides && h("span", "badge info", "ranking"),
  ];
  return h(
    "tr",
    "",
    h("td", "", tick),
    h("td", "", h("a", { href: path`#/runs/${run.id}` }, h("code", "", run.id))),
    h("td", "", h("div", "rate", h("strong", "", percent(run.pass_rate)), bar, marks)),
    h("td", "", badge(run.status)),
    [run.trigger, nameSome(run.suites), run.model, moment(run.started)].map((text) => h("td", "", text)),
    h("td", "muted number", run.seconds > 0 && duration(run.seconds)),
  );
}

/** @param {Visit} visit */
export async function runsView(visit) {
  const { state } = currentPlace();
  const offset = Number(state.get("from")) || 0;
  /** The runs to compare, as POSITION:ID, which stay chosen from one page to the next. */
  let chosen = state.getAll("pick");
  const hint = h("span", "muted");
  const compare = h("button", { class: "primary", onclick: () => openComparison() }, "Compare");
  const showChoice = () => {
    compare.disabled = chosen.length !== 2;
    hint.textContent =
      chosen.length === 2 ? "" : chosen.length > 2 ? "Tick only two runs" : "Tick two runs to compare them";
  };
  const openComparison = () => {
    const age = (/** @type {string} */ pick) => Number(pick.split(":")[0]);
    const [earlier, later] = chosen
      .toSorted((a, b) => age(a) - age(b))
      .map((pick) => pick.slice(pick.indexOf(":") + 1));
    location.hash = path`#/runs/${earlier}/compare/${later}`;
  };
  const tickFor = (/** @type {ListedRun} */ { id }, /** @type {number} */ position) => {
    const pick = `${position}:${id}`;
    const onchange = (/** @type {{target: HTMLInputElement}} */ { target }) => {
      chosen = target.checked ? [...chosen, pick] : chosen.filter((one) => one !== pick);
      showChoice();
    };
    return h("input", { type: "checkbox", "aria-label": `Compare ${id}`, checked: chosen.includes(pick), onchange });
  };
  const listing = (/** @type {{runs: ListedRun[], total: number}} */ { runs, total }) => {
    const heading = h("h1", "", "Runs");
    if (total === 0) return [heading, h("section", "card", empty("No runs yet", h("a", { href: "#/" }, "Start one")))];
    const turn = (/** @type {string} */ label, /** @type {number} */ from) => {
      const onclick = () => {
        location.hash = `#/runs?${new URLSearchParams([["from", String(Math.max(0, from))], ...chosen.map((pick) => ["pick", pick])])}`;
      };
      return h("button", { disabled: from <= -runsAtOnce || from >= total, onclick }, label);
    };
    const rows = runs.map((run, i) => runRow(run, tickFor(run, total - offset - i)));
    const position = h("span", "muted", `${offset + 1} to ${offset + runs.length}`);
    return [
      h("div", "title", heading, h("span", "muted", countOf(total, "run")), h("div", "actions", hint, compare)),
      h("section", "card flush", table(headings, rows)),
      total > runsAtOnce &&
        h("div", "pager", position, turn("Newer", offset - runsAtOnce), turn("Older", offset + runsAtOnce)),
    ];
  };

  const element = h("div", "contents");
  const look = async () => {
    const listed = await api(path`/runs?limit=${runsAtOnce}&offset=${offset}`);
    refill(element, listed, () => listing(listed));
  };
  showChoice();
  await look();
  visit.keepFresh(look);
  return element;
}
