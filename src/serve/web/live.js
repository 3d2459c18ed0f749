// A run as it happens: how far it is, and what each active trial is doing.

import { card, errorNotice, fill, h } from "../../report/web/dom.js";
import { countOf, duration, variantTitle } from "../../report/web/format.js";
import { stackedBar } from "../../report/web/scorecard.js";
import { turnSteps } from "../../report/web/transcript.js";
import { ApiError, actionButton, api, events, path, pause, withSpareConnection } from "./api.js";

const mostShown = 6;
const mostSteps = 40;
const mostRecent = 12;

/** @param {TrialName} trial */
function trialKey(trial) {
  return JSON.stringify([trial.suite, trial.case, trial.variant, trial.sample]);
}

/** @param {TrialName} trial */
function trialTitle(trial) {
  const sample = trial.sample > 1 ? ` #${trial.sample}` : "";
  return `${trial.case}${sample}${trial.variant === "guides" ? "" : ` · ${variantTitle(trial.variant)}`}`;
}

/** The trials in flight, each with its phase and what it has said so far. */
class ActiveTrials {
  #boxes = h("div", "active");
  #others = h("div", "chips uncovered feedback");
  elements = [this.#boxes, this.#others];
  /** @type {Map<string, {box: HTMLElement, phase: HTMLElement, steps: HTMLElement}>} */
  #trials = new Map();

  /** @param {TrialName} name */
  #of(name) {
    let trial = this.#trials.get(trialKey(name));
    if (!trial) {
      const phase = h("span", "badge running");
      const steps = h("div", "steps");
      const box = h("article", "trial", h("header", "spread", h("h3", "", trialTitle(name)), phase), steps);
      trial = { box, phase, steps };
      this.#trials.set(trialKey(name), trial);
    }
    return trial;
  }

  /**
   * @param {TrialName} name
   * @param {Child} content
   */
  append(name, content) {
    const { steps } = this.#of(name);
    steps.append(h("div", "step", content));
    if (steps.childElementCount > mostSteps) steps.firstElementChild?.remove();
    steps.scrollTop = steps.scrollHeight;
  }

  /** @param {Progress["active"]} active */
  show(active) {
    for (const name of active) this.#of(name).phase.textContent = name.phase;
    const keys = new Set(active.map(trialKey));
    for (const [key, { box }] of this.#trials) {
      if (keys.has(key)) continue;
      box.remove();
      this.#trials.delete(key);
    }
    for (const { box } of [...this.#trials.values()].slice(0, mostShown)) {
      if (!box.parentNode) this.#boxes.append(box);
    }
    const others = active.filter((name) => !this.#of(name).box.parentNode);
    fill(
      this.#others,
      others.map((name) => h("code", "chip running", `${trialTitle(name)}: ${name.phase}`)),
    );
  }
}

/**
 * Streams where it may. Otherwise, and when no stream is to spare, it asks for the progress alone.
 * @param {Visit} visit
 * @param {string} id
 * @param {(name: string | undefined, data: any) => void} tell
 * @returns {Promise<string | null>} Why the run could not store its end.
 */
async function follow({ server, signal }, id, tell) {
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
  const mayListen = server.scope !== "read";
  for (; !signal.aborted; await pause(1)) {
    if (document.hidden) continue;
    if (mayListen) await withSpareConnection(signal, listen);
    if (end || signal.aborted) break;
    try {
      const progress = await api(path`/runs/${id}/progress`);
      tell("progress", progress);
      if (progress.status === "running") continue;
      // Only the stream tells of a failure, and that of an ended run closes at once.
      if (mayListen) await listen(signal);
      break;
    } catch (error) {
      tell("trouble", error);
      if (error instanceof ApiError && error.status === 401)
        await new Promise((left) => signal.addEventListener("abort", left));
    }
  }
  return end?.failure ?? null;
}

/**
 * @param {Visit} visit
 * @param {string} id
 * @param {(failure: string | null) => void} onEnd
 */
export function livePanel(visit, id, onEnd) {
  const summary = h("span", "muted", "Starting…");
  const bar = h("div", { role: "progressbar", "aria-label": "Trials done" });
  const trouble = h("div", "feedback");
  const feedback = h("div", "feedback");
  const recent = h("div", "chips feedback");
  const active = new ActiveTrials();

  const showProgress = (/** @type {Progress} */ { done, total, failed, errors, elapsed, active: names }) => {
    const counts = [
      `${done} of ${countOf(total, "trial")}`,
      `${failed} failed`,
      `${names.length} active`,
      duration(elapsed),
    ];
    fill(summary, counts.join(" · "));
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
    fill(trouble);
    active.show(names);
  };
  follow(visit, id, (name, data) => {
    if (name === "progress") showProgress(data);
    if (name === "turn") active.append(data, turnSteps(data.turn));
    if (name === "log") active.append(data, h("pre", "", data.text));
    if (name === "trouble") fill(trouble, errorNotice(data));
    if (name === "trial")
      fill(recent, h("code", `chip ${data.verdict}`, trialTitle(data)), [...recent.children].slice(0, mostRecent - 1));
  }).then((failure) => visit.signal.aborted || onEnd(failure));

  const cancel =
    visit.server.scope === "admin" && actionButton("Cancel", feedback, () => api(path`/runs/${id}/cancel`, "POST"));
  const link = h("a", { href: path`#/runs/${id}` }, h("code", "", id));
  return h(
    "div",
    "live",
    card("Running", h("div", "row", summary, link, cancel), bar, trouble, feedback, active.elements, recent),
  );
}
