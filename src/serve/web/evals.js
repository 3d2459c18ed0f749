// The first view: start a run, watch it, and see where the suites stand.

import { badge, card, empty, errorNotice, fill, h, load, notice } from "../../report/web/dom.js";
import { countOf, moment } from "../../report/web/format.js";
import { extentBadges, extentOf, runNotices, scorecard } from "../../report/web/scorecard.js";
import { resultTable } from "../../report/web/transcript.js";
import { actionButton, api, asSentence, path, poll } from "./api.js";
import { livePanel } from "./live.js";
import { trendCard } from "./trend.js";

/**
 * @param {Availability} server
 * @param {Tasks} tasks
 * @param {Config} config
 * @param {() => Promise<void>} onStart
 */
function runForm(server, tasks, config, onStart) {
  if (tasks.suites.length === 0) {
    const advice = server.editing
      ? h("a", { href: "#/suites" }, "Write the first one")
      : "Add a .yaml file of cases to evals/.";
    return card("New run", null, empty("No suites yet", advice));
  }
  const tick = (/** @type {boolean} */ checked, disabled = false) =>
    h("input", { type: "checkbox", checked: checked && !disabled, disabled });
  const suites = tasks.suites.map((suite) => ({ ...suite, box: tick(true) }));
  const samples = h("input", { type: "number", min: 1, max: 1000, required: true, value: config.samples });
  const judge = tick(config.judge);
  const compare = tick(config.compare_guides, tasks.guides.length === 0);
  const ablate = tick(config.ablate, tasks.guides.length === 0);
  const feedback = h("div", "feedback");
  const start = async () => {
    const chosen = suites.filter(({ box }) => box.checked).map(({ name }) => name);
    if (chosen.length === 0) throw new Error("Choose at least one suite.");
    if (!samples.reportValidity()) return;
    const { notices } = await api("/runs", "POST", {
      suites: chosen.length < suites.length ? chosen : null,
      samples: samples.valueAsNumber,
      judge: judge.checked,
      compare_guides: compare.checked,
      ablate: ablate.checked,
    });
    fill(feedback, notices.length > 0 && notice("info", notices.map(asSentence).join("\n")));
    await onStart();
  };
  const group = (/** @type {string} */ name, /** @type {Child[]} */ ...choices) =>
    h("fieldset", "", h("legend", "label", name), h("div", "row", choices));
  const run = actionButton("Run", feedback, start, "primary");
  run.disabled = !server.available;
  const controls = h(
    "div",
    "run-form",
    group(
      "Suites",
      suites.map(({ name, cases, box }) =>
        h("label", "check pill", box, name, h("span", "muted", countOf(cases, "case"))),
      ),
    ),
    h("label", "field", h("span", "label", "Samples"), samples),
    group("Grading", h("label", "check", judge, "Judge")),
    group(
      "Comparison",
      h("label", "check", compare, "Guides on and off"),
      h("label", "check", ablate, "Rank each guide"),
    ),
    run,
  );
  return h("section", { class: "card", "aria-label": "New run" }, controls, feedback);
}

/**
 * @param {Availability} server
 * @param {string[] | null} names Null when the workspace does not load. The tests need only its charter.
 */
function dataTestsCard(server, names) {
  const none = empty("No data tests", "Add them under ", h("code", "", "tests"), " in charter.yaml.");
  if (names?.length === 0) return card("Data tests", null, none);
  const line = (/** @type {string} */ name, /** @type {Child} */ state, /** @type {Child[]} */ ...detail) =>
    h("li", "", h("div", "spread", h("code", "", name), state), detail);
  const list = h(
    "ul",
    "tests",
    names?.map((name) => line(name, h("span", "muted", "Not run"))) ?? h("li", "muted", "Not run"),
  );
  const feedback = h("div", "feedback");
  const runTests = async () => {
    /** @type {{tests: DataTest[]}} */
    const { tests } = await api("/data-tests", "POST");
    const lines = tests.map(({ name, passed, relation, failure, columns, rows }) =>
      line(
        name,
        badge(passed ? "pass" : "fail"),
        failure && h("p", "failed", `${relation} has ${failure}`),
        rows.length > 0 && resultTable(columns, rows),
      ),
    );
    fill(list, lines.length > 0 ? lines : h("li", "", none));
  };
  return card("Data tests", server.scope === "admin" && actionButton("Run tests", feedback, runTests), feedback, list);
}

/** @param {RunView} view */
function latestRun(view) {
  const { id, status, trigger, model, started, partial } = view.run;
  const failures = view.tally.failed + view.tally.errors;
  return [
    h(
      "div",
      "title",
      h("h2", "", `Latest run${trigger === "proposal" ? ": a proposal" : partial ? ": part of a suite" : ""}`),
      badge(status),
      extentBadges(extentOf(view)),
      h("span", "muted", `${trigger} · ${model} · ${moment(started)}`),
      h(
        "div",
        "actions",
        failures > 0 &&
          h("a", { class: "button", href: path`#/runs/${id}?failed=1` }, `See ${countOf(failures, "failure")}`),
        h("a", { class: "button", href: path`#/runs/${id}` }, "Open run"),
      ),
    ),
    // The trend explains regressions.
    runNotices({ ...view, regressions: [] }),
    scorecard(view),
  ];
}

/** @param {Visit} visit */
export function evalsView(visit) {
  const { server } = visit;
  const [form, live, latest, trend, tests] = Array.from({ length: 5 }, () => h("div", "stacked"));
  const failures = h("div", "feedback");
  /** @type {Set<string>} */
  const watched = new Set();
  /** @type {string | null} */
  let drawn = null;

  const watch = (/** @type {string} */ id) => {
    const panel = livePanel(visit, id, (failure) => {
      panel.remove();
      watched.delete(id);
      fill(failures, failure && errorNotice(asSentence(failure)));
      refresh().catch((error) => fill(failures, errorNotice(error)));
    });
    watched.add(id);
    live.append(panel);
  };
  const refresh = async () => {
    /** @type {{runs: ListedRun[]}} */
    const { runs } = await api("/runs?limit=20");
    for (const { id, status } of runs) if (status === "running" && !watched.has(id)) watch(id);
    const ended = runs.filter(
      ({ status, trigger }) => status !== "running" && trigger !== "blame" && trigger !== "recheck",
    );
    const state = JSON.stringify(ended);
    if (state === drawn) return;
    drawn = state;
    // Each part appears as soon as it has come, unless a later state has overtaken it.
    const show = (/** @type {HTMLElement} */ part, /** @type {Child} */ content) =>
      drawn === state && fill(part, content);
    const none = empty("No results yet", "Run a suite to see how the agent does, and how much your guides help.");
    await Promise.all([
      ended[0]
        ? api(path`/runs/${ended[0].id}`).then((view) => show(latest, latestRun(view)))
        : show(latest, h("section", "card", none)),
      api("/accuracy").then((accuracy) => show(trend, trendCard(accuracy))),
    ]).catch((error) => {
      drawn = null;
      throw error;
    });
  };

  fill(latest, h("div", "loading", "Loading…"));
  refresh().catch((error) => fill(latest, errorNotice(error)));
  poll(visit.signal, refresh);
  const loadingTasks = api("/tasks");
  loadingTasks.catch(() => null).then((tasks) => fill(tests, dataTestsCard(server, tasks?.data_tests ?? null)));
  load(form, async () => {
    const [tasks, config] = await Promise.all([loadingTasks, api("/config")]);
    return [
      server.reason && notice("warn", asSentence(server.reason)),
      server.scope === "admin" && runForm(server, tasks, config, refresh),
    ];
  });
  return [h("h1", "", "Evals"), form, failures, live, latest, trend, tests];
}
