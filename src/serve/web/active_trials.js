// The trials in flight, each with its phase, what it has said so far and what it is waiting for.

import { fill, h } from "../../report/web/dom.js";
import { duration, variantTitle } from "../../report/web/format.js";

const mostShown = 6;
const mostSteps = 40;
const secondsOfSilenceToMention = 5;

/** @param {TrialName} trial */
function trialKey(trial) {
  return JSON.stringify([trial.suite, trial.case, trial.variant, trial.sample]);
}

/** @param {TrialName} trial */
export function trialTitle(trial) {
  const sample = trial.sample > 1 ? ` #${trial.sample}` : "";
  return `${trial.case}${sample}${trial.variant === "guides" ? "" : ` · ${variantTitle(trial.variant)}`}`;
}

/** @param {ActiveTrial} trial */
function delayOf({ retry, silent_seconds }) {
  if (retry && retry.seconds_to_wait > 0) return `Asking again in ${duration(Math.ceil(retry.seconds_to_wait))}`;
  if (silent_seconds >= secondsOfSilenceToMention) return `No reply for ${duration(Math.floor(silent_seconds))}`;
  return retry ? "Asking again" : "";
}

export class ActiveTrials {
  #boxes = h("div", "active");
  #others = h("div", "chips uncovered feedback");
  elements = [this.#boxes, this.#others];
  /** @type {Map<string, {box: HTMLElement, phase: HTMLElement, delay: HTMLElement, steps: HTMLElement}>} */
  #trials = new Map();

  /** @param {TrialName} name */
  #of(name) {
    let trial = this.#trials.get(trialKey(name));
    if (!trial) {
      const phase = h("span", "badge running");
      const steps = h("div", "steps");
      const delay = h("span", "muted delay");
      const header = h("header", "spread", h("h3", "", trialTitle(name)), h("span", "row", delay, phase));
      trial = { box: h("article", "trial", header, steps), phase, delay, steps };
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
    for (const trial of active) {
      fill(this.#of(trial).phase, trial.phase);
      fill(this.#of(trial).delay, delayOf(trial));
    }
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
      others.map((name) => h("code", "chip running", `${trialTitle(name)}: ${delayOf(name) || name.phase}`)),
    );
  }
}
