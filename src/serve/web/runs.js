// The list of runs, one run, and two runs compared.

import { badge, card, empty, errorNotice, fill, h, table } from "../../report/web/dom.js";
import { countOf, duration, moment, nameSome, percent, signedPercent } from "../../report/web/format.js";
import { currentPlace, runPage } from "../../report/web/run.js";
import { effectRow, effectScale, extentBadges, stackedBar, tile } from "../../report/web/scorecard.js";
import { ApiError, actionButton, api, asSentence, download, path } from "./api.js";
import { livePanel } from "./live.js";

const runsAtOnce = 50;

export async function runsView() {
  const { state } = currentPlace();
  const offset = Number(state.get("from")) || 0;
  /** @type {{runs: ListedRun[], total: number}} */
  const { runs, total } = await api(path`/runs?limit=${runsAtOnce}&offset=${offset}`);
  const heading = h("h1", "", "Runs");
  if (total === 0) return [heading, h("section", "card", empty("No runs yet", h("a", { href: "#/" }, "Start one")))];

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
  const rows = runs.map((run, i) => {
    const pick = `${total - offset - i}:${run.id}`;
    const onchange = (/** @type {{target: HTMLInputElement}} */ { target }) => {
      chosen = target.checked ? [...chosen, pick] : chosen.filter((one) => one !== pick);
      showChoice();
    };
    const bar = stackedBar([
      ["pass", run.passed],
      ["skipped", run.graded - run.passed],
    ]);
    return h(
      "tr",
      "",
      h(
        "td",
        "",
        h("input", { type: "checkbox", "aria-label": `Compare ${run.id}`, checked: chosen.includes(pick), onchange }),
      ),
      h("td", "", h("a", { href: path`#/runs/${run.id}` }, h("code", "", run.id))),
      h(
        "td",
        "",
        h(
          "div",
          "rate",
          h("strong", "", percent(run.pass_rate)),
          bar,
          extentBadges(run),
          run.regressed && h("span", "badge fail", "regression"),
        ),
      ),
      h("td", "", badge(run.status)),
      [run.trigger, nameSome(run.suites), run.model, moment(run.started)].map((text) => h("td", "", text)),
      h("td", "muted number", run.seconds > 0 && duration(run.seconds)),
    );
  });
  const turn = (/** @type {string} */ label, /** @type {number} */ from) => {
    const onclick = () => {
      location.hash = `#/runs?${new URLSearchParams([["from", String(Math.max(0, from))], ...chosen.map((pick) => ["pick", pick])])}`;
    };
    return h("button", { disabled: from <= -runsAtOnce || from >= total, onclick }, label);
  };
  showChoice();
  return [
    h("div", "title", heading, h("span", "muted", countOf(total, "run")), h("div", "actions", hint, compare)),
    h(
      "section",
      "card flush",
      table(["", "Run", "Pass rate", "Status", "Trigger", "Suites", "Model", "Started", "Time"], rows),
    ),
    total > runsAtOnce &&
      h(
        "div",
        "pager",
        h("span", "muted", `${offset + 1} to ${offset + runs.length}`),
        turn("Newer", offset - runsAtOnce),
        turn("Older", offset + runsAtOnce),
      ),
  ];
}

/**
 * @param {string} id
 * @param {HTMLElement} feedback
 */
async function artifactsCard(id, feedback) {
  /** @type {{artifacts: {name: string, bytes: number}[]}} */
  const { artifacts } = await api(path`/runs/${id}/artifacts`);
  const lines = artifacts.slice(0, 100).map(({ name, bytes }) => {
    const save = actionButton("Download", feedback, () => download(path`/runs/${id}/artifacts/${name}`, name));
    return h(
      "li",
      "spread",
      h("code", "", name),
      h("div", "row", h("span", "muted", `${Math.ceil(bytes / 1024)} KB`), save),
    );
  });
  const more =
    artifacts.length > lines.length && h("span", "muted", `The first ${lines.length}. The zip has the rest.`);
  return lines.length > 0 && card("Captured tables", more, h("ul", "tests", lines));
}

/**
 * @param {Visit} visit
 * @param {string} name
 */
export async function runView(visit, name) {
  /** @type {RunView} */
  const view = await api(path`/runs/${name}`);
  const { id, status, resumable } = view.run;
  const { scope } = visit.server;
  const feedback = h("div", "feedback");
  const trialsOf = async (/** @type {string} */ suite, /** @type {string} */ caseId) => {
    if (scope === "read") throw new Error("Transcripts hold answers, SQL and rows, so they need a query token.");
    try {
      return (await api(path`/runs/${id}/tasks/${suite}/${caseId}/transcript`)).trials;
    } catch (error) {
      if (error instanceof ApiError && error.status === 404) return [];
      throw error;
    }
  };
  const resume = () => api(path`/runs/${id}/resume`, "POST").then(visit.redraw);
  const actions = [
    resumable && scope === "admin" && actionButton("Resume", feedback, resume, "primary"),
    scope !== "read" && actionButton("Export zip", feedback, () => download(path`/runs/${id}/export`, `run-${id}.zip`)),
  ];
  const onEnd = (/** @type {string | null} */ failure) =>
    failure ? feedback.append(errorNotice(failure)) : visit.redraw();
  // Not awaited: the page scrolls to a linked case in the next frame, and must be on screen by then.
  const artifacts = h("div", "stacked");
  if (scope !== "read")
    artifactsCard(id, feedback)
      .catch(errorNotice)
      .then((content) => fill(artifacts, content));
  return [runPage(view, trialsOf, actions, [feedback, status === "running" && livePanel(visit, id, onEnd)]), artifacts];
}

/** @param {string} diff */
function guideDiff(diff) {
  const tone = (/** @type {string} */ line) => (line.startsWith("+") ? "pass" : line.startsWith("-") && "fail");
  return h(
    "pre",
    "lines",
    ...diff
      .trimEnd()
      .split("\n", 2000)
      .map((line) => h("div", { class: tone(line) }, line || " ")),
  );
}

/**
 * @param {string} from
 * @param {string} to
 */
export async function compareView(from, to) {
  /** @type {RunDiff} */
  const diff = await api(path`/runs/${from}/diff/${to}`);
  const { earlier, later, changes } = diff;
  const side = (/** @type {string} */ label, /** @type {ListedRun} */ run) =>
    tile(
      label,
      percent(run.pass_rate),
      h("a", { href: path`#/runs/${run.id}` }, h("code", "", run.id)),
      ` · ${run.trigger} · ${moment(run.started)}`,
      h("div", "row", extentBadges(run)),
    );
  const group = (
    /** @type {string} */ label,
    /** @type {string} */ tone,
    /** @type {string[]} */ names,
    run = later,
  ) => {
    // With one suite, a case's name leaves the suite out.
    const keyOf = (/** @type {string} */ name) =>
      new Set([...earlier.suites, ...later.suites]).size > 1 ? name : `${run.suites[0]}/${name}`;
    const links = names.map((name) =>
      h("a", { href: path`#/runs/${run.id}?case=${keyOf(name)}` }, h("code", `chip ${tone}`, name)),
    );
    return (
      links.length > 0 &&
      h("div", "step", h("span", "label", `${label} (${links.length})`), h("div", "chips uncovered", links))
    );
  };
  const groups = [
    group("Broken", "fail", diff.lost),
    group("Fixed", "pass", diff.gained),
    group("Added", "", diff.added),
    group("Removed", "", diff.removed, earlier),
  ];
  const swap = h("a", { class: "button", href: path`#/runs/${later.id}/compare/${earlier.id}` }, "Swap");
  const changed = changes.map((change) =>
    h("div", "step", h("strong", "", asSentence(change.description)), change.diff && guideDiff(change.diff)),
  );
  return [
    h("div", "title", h("h1", "", "Compare runs"), h("div", "actions", swap)),
    h(
      "div",
      "tiles",
      side("From", earlier),
      side("To", later),
      tile("Change", signedPercent(diff.effect), `Over ${countOf(diff.pairs, "case")} graded in both`),
    ),
    h(
      "div",
      "columns",
      card("Cases", null, effectRow("Change in pass rate", diff, "", []), effectScale(), groups),
      card(
        "What changed",
        null,
        changed.length > 0
          ? changed
          : empty("Nothing that is recorded", "Both had the same guides, model, settings and data."),
      ),
    ),
  ];
}
