// The first view: start a run, watch it, and see where the suites stand.

import { isFailure } from "../../report/web/cases.js";
import { rankingCard } from "../../report/web/comparisons.js";
import { badge, empty, fill, h, refill } from "../../report/web/dom.js";
import { countOf, moment } from "../../report/web/format.js";
import { extentBadges, extentOf, runNotices } from "../../report/web/notices.js";
import { scorecard } from "../../report/web/scorecard.js";
import { api, path } from "./api.js";
import { dataTests } from "./data_tests.js";
import { LivePanels } from "./live.js";
import { standingRegressions } from "./regressions.js";
import { runForm } from "./run_form.js";
import { resumeButton } from "./run_view.js";
import { trendCard } from "./trend.js";

const runsLookedAt = 100;

/**
 * @param {Visit} visit
 * @param {ListedRun | undefined} run
 */
async function latestRun(visit, run) {
  if (!run) {
    const advice = "Run a suite to see how the agent does, and how much your guides help.";
    return h("section", "card", empty("No results yet", advice));
  }
  /** @type {RunView} */
  const view = await api(path`/runs/${run.id}`);
  const { id, status, trigger, model, started, partial } = view.run;
  const address = path`#/runs/${id}`;
  const failures = view.suites.flatMap((suite) => suite.cases.filter(isFailure)).length;
  const feedback = h("div", "feedback");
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
        failures > 0 && h("a", { class: "button", href: `${address}?failed=1` }, `See ${countOf(failures, "failure")}`),
        h("a", { class: "button", href: address }, "Open run"),
        await resumeButton(visit, view.run, feedback),
      ),
    ),
    feedback,
    // Regressions stand above, with what has become of them.
    runNotices({ ...view, regressions: [] }),
    scorecard(view, address),
  ];
}

/** @param {ListedRun} run */
async function earlierRanking({ id, started }) {
  const address = path`#/runs/${id}`;
  const source = h("span", "muted", "From an earlier run, ", h("a", { href: address }, id), `, on ${moment(started)}`);
  return rankingCard(await api(path`/runs/${id}`), address, source);
}

/**
 * Gives the workspace's suites and settings, or null while it does not load. It asks again only once a file has changed.
 * @param {Visit} visit
 * @returns {() => Promise<Definition | null>}
 */
function definitionOf(visit) {
  /** @type {{revision: string, loading: Promise<Definition | null>} | null} */
  let kept = null;
  const load = async () => {
    try {
      const [tasks, config] = await Promise.all([api("/tasks"), api("/config")]);
      return { tasks, config };
    } catch (error) {
      if (/** @type {{status?: number}} */ (error).status === 422) return null;
      kept = null;
      throw error;
    }
  };
  return () => {
    if (kept?.revision !== visit.server.revision) kept = { revision: visit.server.revision, loading: load() };
    return kept.loading;
  };
}

/** @param {Visit} visit */
export function evalsView(visit) {
  const [regressions, latest, ranking, trend] = Array.from({ length: 4 }, () => h("div", "stacked"));
  const form = runForm(visit);
  const tests = dataTests(visit);
  const live = new LivePanels(visit);
  const definition = definitionOf(visit);

  visit.show(async () => {
    const now = await definition();
    form.show(now);
    tests.show(now?.tasks.data_tests ?? null);
  });

  const showTrend = async () => {
    /** @type {[Accuracy, Definition | null]} */
    const [accuracy, now] = await Promise.all([api("/accuracy"), definition()]);
    const suites = now?.tasks.suites.map((suite) => suite.name) ?? null;
    refill(regressions, [accuracy, suites], () => standingRegressions(accuracy, suites));
    refill(trend, [accuracy, suites], () => trendCard(accuracy, suites));
  };
  const drawn = { runs: "", revision: "" };
  fill(latest, h("div", "loading", "Loading…"));
  visit.show(async () => {
    /** @type {{runs: ListedRun[]}} */
    const { runs } = await api(`/runs?limit=${runsLookedAt}`);
    for (const { id, status } of runs) if (status === "running") live.watch(id);
    const ended = runs.filter((run) => run.status !== "running" && !run.experiment);
    const ranked = ended.find((run) => run.ranks_guides && run.pass_rate !== null);
    const state = { runs: JSON.stringify(ended), revision: visit.server.revision };
    const hasNews = state.runs !== drawn.runs;
    // Each part appears as soon as it has come.
    await Promise.all([
      hasNews && latestRun(visit, ended[0]).then((content) => fill(latest, content)),
      hasNews &&
        (ranked && ranked !== ended[0] ? earlierRanking(ranked).then((one) => fill(ranking, one)) : fill(ranking)),
      (hasNews || state.revision !== drawn.revision) && showTrend(),
    ]);
    Object.assign(drawn, state);
  });
  return [h("h1", "", "Evals"), form.element, live.element, regressions, latest, ranking, trend, tests.element];
}
