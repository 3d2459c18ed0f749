// The switch that has the suites run when a guide is saved, and what it is doing.

import { badge, errorNotice, fill, h, refill } from "../../report/web/dom.js";
import { asSentence, duration } from "../../report/web/format.js";
import { api, path } from "./api.js";

/** @param {Availability["autorun"]} autorun */
function describe({ on, interval, pending, seconds_to_wait, failure }) {
  if (!on) return "Saving a guide starts no run.";
  if (pending) return seconds_to_wait > 0 ? `Next run in ${duration(Math.ceil(seconds_to_wait))}.` : "A run is due.";
  if (failure) return `It could not start. ${asSentence(failure)}`;
  return `Saving a guide starts a run, at most every ${duration(interval)}.`;
}

/** @param {Visit} visit */
export function autorunSwitch(visit) {
  const status = h("span", { class: "muted", role: "status" });
  const lastRun = h("span", "row muted last-run");
  const feedback = h("div", "feedback");
  const onchange = async () => {
    fill(feedback);
    box.disabled = true;
    await api("/config", "PUT", { autorun: box.checked }).catch((error) => fill(feedback, errorNotice(error)));
    await visit.refresh();
    box.checked = visit.server.autorun.on;
    box.disabled = false;
  };
  const box = h("input", { type: "checkbox", role: "switch", onchange });
  /** @type {string | null} */
  let completed = null;
  visit.show(async () => {
    const { autorun } = visit.server;
    if (!box.disabled) box.checked = autorun.on;
    refill(status, describe(autorun), () => describe(autorun));
    const { run } = autorun;
    if (!run || run === completed) return;
    /** @type {Progress} */
    const { status: outcome } = await api(path`/runs/${run}/progress`);
    if (outcome === "complete") completed = run;
    refill(lastRun, [run, outcome], () => [h("a", { href: path`#/runs/${run}` }, "Its last run"), badge(outcome)]);
  });
  return h("div", "actions", feedback, status, lastRun, h("label", "check", box, "Autorun"));
}
