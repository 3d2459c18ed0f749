// Draws the HTML report from the JSON that its file carries.

import { h } from "./dom.js";
import { runPage } from "./run.js";

const embedded = (/** @type {string} */ id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

/** @type {RunView} */
const reported = embedded("run");
/** @type {Trial[] | undefined} */
let reportedTrials;

/** @type {TrialSource} */
async function embeddedTrials(suite, id) {
  reportedTrials ??= /** @type {Trial[]} */ (embedded("transcripts"));
  const trials = reportedTrials.filter((trial) => trial.suite === suite && trial.case === id);
  const row = reported.suites.find((one) => one.name === suite)?.cases.find((one) => one.id === id);
  if (trials.length === 0 && row?.verdict !== "pending")
    return "This transcript did not fit in the report. `datacharter runs show` has it.";
  return trials;
}

function drawReport() {
  const { elements } = runPage(reported, embeddedTrials, "#");
  document.querySelector("main")?.replaceWith(h("main", "", h("p", "brand", "datacharter"), elements));
}

addEventListener("hashchange", drawReport);
drawReport();
