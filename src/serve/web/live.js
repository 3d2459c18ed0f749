// A run as it happens: how far it is, and what holds it up.

import { card, errorNotice, fill, h, notice, refill } from "../../report/web/dom.js";
import { stackedBar } from "../../report/web/figures.js";
import { asSentence, countOf, duration } from "../../report/web/format.js";
import { turnSteps } from "../../report/web/transcript.js";
import { actionButton } from "./actions.js";
import { ActiveTrials, trialTitle } from "./active_trials.js";
import { api, path, pause } from "./api.js";
import { events, withSpareConnection } from "./stream.js";

const mostRecent = 12;

/**
 * Streams where it may. Otherwise, and when no stream is to spare, it asks for the progress alone.
 * @param {Visit} visit
 * @param {string} id
 * @param {(name: string | undefined, data: any) => void} tell
 * @returns {Promise<string | null>} Why the run could not store its end.
 */
async function follow({ seesEvidence, signal }, id, tell) {
  let after = "0";
  /** @type {{failure: string | null} | undefined} */
  let end;
  const listen = async (/** @type {AbortSignal} */ until) => {
    try {
      for await (const event of events(path`/runs/${id}/events?after=${after}`, until)) {
        after = event.id ?? after;
        if (event.name === "end") end = event.data;
        else tell(event.name, event.data);
      }
    } catch {
      // Asking for the progress tells a refused stream from a server that has gone.
    }
  };
  for (; !signal.aborted; await pause(1)) {
    if (document.hidden) continue;
    if (seesEvidence) await withSpareConnection(signal, listen);
    if (end || signal.aborted) break;
    try {
      const progress = await api(path`/runs/${id}/progress`);
      tell("progress", progress);
      if (progress.status === "running") continue;
      // Only the stream tells of a failure, and that of an ended run closes at once.
      if (seesEvidence) await listen(signal);
      break;
    } catch {
      // The visit tells of a server that has gone, and this goes on when it is back.
    }
  }
  return end?.failure ?? null;
}

/** @param {Progress} progress */
function setbacks({ errors, last_error, active }) {
  const retrying = active.filter((trial) => trial.retry);
  const reason = retrying[0]?.retry?.reason;
  const next = retrying.some((trial) => trial.retry?.seconds_to_wait) ? "will be sent again" : "went out again";
  return [
    retrying.length > 0 &&
      `${countOf(retrying.length, "request")} failed, and ${next}.${reason ? ` The reason: ${reason}` : ""}`,
    errors > 0 && `${countOf(errors, "trial")} ended in an error.${last_error ? ` The last: ${last_error}` : ""}`,
  ];
}

/**
 * @param {Visit} visit
 * @param {string} id
 * @param {(failure: string | null) => void} onEnd
 */
function livePanel(visit, id, onEnd) {
  const summary = h("span", "muted", "Starting…");
  const bar = h("div", { role: "progressbar", "aria-label": "Trials done" });
  const control = h("span");
  const warnings = h("div", "feedback");
  const feedback = h("div", "feedback");
  const recent = h("div", "chips feedback");
  const active = new ActiveTrials();
  const cancel = actionButton("Cancel", feedback, () => api(path`/runs/${id}/cancel`, "POST"), undefined, 5);

  const showProgress = (/** @type {Progress} */ progress) => {
    const { status, done, total, failed, errors, elapsed, cancellable } = progress;
    const counts = [
      `${done} of ${countOf(total, "trial")}`,
      `${failed} failed`,
      errors > 0 && countOf(errors, "error"),
      cancellable && `${progress.active.length} active`,
      duration(elapsed),
    ];
    fill(summary, counts.filter(Boolean).join(" · "));
    fill(
      bar,
      stackedBar([
        ["pass", done - failed - errors],
        ["fail", failed],
        ["error", errors],
        ["skipped", total - done],
      ]),
    );
    Object.assign(bar, { ariaValueNow: String(done), ariaValueMax: String(total) });
    const sentences = setbacks(progress);
    refill(warnings, sentences, () => sentences.map((words) => words && notice("warn", words)));
    if (visit.server.scope === "admin" && status === "running")
      refill(control, cancellable, () =>
        cancellable ? cancel : h("span", "muted", "Another process runs it, and only that can stop it."),
      );
    active.show(progress.active);
  };
  follow(visit, id, (name, data) => {
    if (name === "progress") showProgress(data);
    if (name === "turn") active.append(data, turnSteps(data.turn));
    if (name === "log") active.append(data, h("pre", "", data.text));
    if (name === "trial")
      fill(recent, h("code", `chip ${data.verdict}`, trialTitle(data)), [...recent.children].slice(0, mostRecent - 1));
  }).then((failure) => visit.signal.aborted || onEnd(failure));

  const link = h("a", { href: path`#/runs/${id}` }, h("code", "", id));
  return h(
    "div",
    "live",
    card("Running", h("div", "row", summary, link, control), bar, warnings, feedback, active.elements, recent),
  );
}

/** A panel for each run that goes on. When one ends, the view is refreshed. */
export class LivePanels {
  #visit;
  /** @type {Set<string>} */
  #watched = new Set();
  #failure = h("div", "feedback");
  element = h("div", "contents", this.#failure);

  /** @param {Visit} visit */
  constructor(visit) {
    this.#visit = visit;
  }

  /** @param {string} id */
  watch(id) {
    if (this.#watched.has(id)) return;
    const panel = livePanel(this.#visit, id, async (failure) => {
      fill(this.#failure, failure && errorNotice(`Run ${id} stopped. ${asSentence(failure)}`));
      await this.#visit.refresh();
      panel.remove();
      this.#watched.delete(id);
    });
    this.#watched.add(id);
    fill(this.#failure);
    this.element.append(panel);
  }
}
