// One run, which fills in as it goes on, with what can be done to it.

import { card, errorNotice, fill, h, refill } from "../../report/web/dom.js";
import { countOf } from "../../report/web/format.js";
import { runPage } from "../../report/web/run.js";
import { actionButton, runButton } from "./actions.js";
import { ApiError, api, download, path } from "./api.js";
import { LivePanels } from "./live.js";
import { proposalChoices } from "./proposal.js";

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
 * Nothing unless this user can resume the run on this server.
 * @param {Visit} visit
 * @param {RunHeader} run
 * @param {HTMLElement} feedback
 */
export async function resumeButton(visit, { id, resumable }, feedback) {
  const { scope, agent } = visit.server;
  if (!resumable || scope !== "admin" || agent === "recording") return null;
  /** @type {Progress} */
  const { done, errors, total } = await api(path`/runs/${id}/progress`);
  const resume = () => api(path`/runs/${id}/resume`, "POST").then(() => visit.refresh());
  return [
    h("span", "muted", `${done - errors} of ${countOf(total, "trial")} kept`),
    runButton("Resume", feedback, resume, "primary"),
  ];
}

/**
 * @param {Visit} visit
 * @param {string} id
 * @returns {TrialSource}
 */
function trialsOfRun(visit, id) {
  return async (suite, caseId) => {
    if (!visit.seesEvidence) return "Transcripts hold answers, SQL and rows, so they need a query token.";
    try {
      return (await api(path`/runs/${id}/tasks/${suite}/${caseId}/transcript`)).trials;
    } catch (error) {
      if (error instanceof ApiError && error.status === 404) return [];
      throw error;
    }
  };
}

/**
 * @param {Visit} visit
 * @param {string} name
 */
export async function runView(visit, name) {
  /** @type {RunView} */
  let view = await api(path`/runs/${name}`);
  const { id } = view.run;
  const feedback = h("div", "feedback");
  const resume = h("div", "contents");
  const artifacts = h("div", "stacked");
  const live = new LivePanels(visit);
  const exportZip = () => download(path`/runs/${id}/export`, `run-${id}.zip`);
  const page = runPage(view, trialsOfRun(visit, id), path`#/runs/${id}`, {
    actions: [resume, visit.seesEvidence && actionButton("Export zip", feedback, exportZip)],
    underHeading: [feedback, visit.server.editing && proposalChoices(id), live.element],
  });

  const showExtras = async () => {
    const { run } = view;
    const button = await resumeButton(visit, run, feedback);
    refill(resume, run, () => button);
    if (visit.seesEvidence) fill(artifacts, await artifactsCard(id, feedback).catch(errorNotice));
  };
  let extrasOf = "";
  let isFirstLook = true;
  visit.show(async () => {
    // A complete run never changes, and any other may be resumed from elsewhere.
    if (!isFirstLook && view.run.status !== "complete") {
      view = await api(path`/runs/${id}`);
      page.update(view);
    }
    isFirstLook = false;
    if (view.run.status === "running") live.watch(id);
    const state = JSON.stringify([view.run.status, view.run.seconds]);
    if (state !== extrasOf) await showExtras();
    extrasOf = state;
  });
  return [page.elements, artifacts];
}
