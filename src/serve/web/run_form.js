// The form that starts a run.

import { card, empty, fill, h, notice, refill } from "../../report/web/dom.js";
import { asSentence, countOf } from "../../report/web/format.js";
import { runButton } from "./actions.js";
import { api } from "./api.js";

const choicesKey = "datacharter-run-form";

/** @typedef {"judge" | "compare_guides" | "compare_docs" | "ablate"} Switch */
/** @typedef {Partial<Pick<Config, Switch | "samples">> & {unticked?: string[]}} Choices */

/**
 * What the user has chosen in this tab. The workspace's settings give the rest.
 * @returns {Choices}
 */
const keptChoices = () => JSON.parse(sessionStorage.getItem(choicesKey) ?? "{}");

/** @param {Choices} choices */
const keepChoices = (choices) => sessionStorage.setItem(choicesKey, JSON.stringify({ ...keptChoices(), ...choices }));

/**
 * @param {Tasks} tasks
 * @param {Config} config
 * @returns {{controls: Child, order: () => object | null}}
 */
function controlsFor(tasks, config) {
  const { unticked = [], ...chosen } = { ...config, ...keptChoices() };
  const suiteNames = (/** @type {boolean} */ ticked) =>
    suites.filter(({ box }) => box.checked === ticked).map(({ name }) => name);
  const onchange = () => keepChoices({ unticked: suiteNames(false) });
  /** @type {(Tasks["suites"][0] & {box: HTMLInputElement})[]} */
  const suites = tasks.suites.map((suite) => ({
    ...suite,
    box: h("input", { type: "checkbox", checked: !unticked.includes(suite.name), onchange }),
  }));
  const samples = h("input", { type: "number", min: 1, max: 1000, required: true, value: chosen.samples });
  samples.oninput = () => samples.checkValidity() && keepChoices({ samples: samples.valueAsNumber });

  /** @type {Map<Switch, HTMLInputElement>} */
  const switches = new Map();
  const tick = (/** @type {Switch} */ key, /** @type {string} */ label, disabled = false) => {
    const box = h("input", { type: "checkbox", checked: chosen[key] && !disabled, disabled });
    box.onchange = () => keepChoices({ [key]: box.checked });
    switches.set(key, box);
    return h("label", "check", box, label);
  };
  const group = (/** @type {string} */ name, /** @type {Child[]} */ ...choices) =>
    h("fieldset", "", h("legend", "label", name), h("div", "row", choices));
  const noGuides = tasks.guides.length === 0;
  const controls = [
    group(
      "Suites",
      suites.map(({ name, cases, box }) =>
        h("label", "check pill", box, name, h("span", "muted", countOf(cases, "case"))),
      ),
    ),
    h("label", "field", h("span", "label", "Samples"), samples),
    group("Grading", tick("judge", "Judge")),
    group(
      "Comparison",
      tick("compare_guides", "Guides on and off", noGuides),
      tick("ablate", "Rank each guide", noGuides),
      tick("compare_docs", "Docs on and off"),
    ),
  ];
  const order = () => {
    if (suiteNames(true).length === 0) throw new Error("Choose at least one suite.");
    if (!samples.reportValidity()) return null;
    const ticks = Object.fromEntries([...switches].map(([key, box]) => [key, box.checked]));
    return { suites: suiteNames(false).length > 0 ? suiteNames(true) : null, samples: samples.valueAsNumber, ...ticks };
  };
  return { controls, order };
}

/**
 * `show` takes the workspace as it now stands, or null when it does not load.
 * @param {Visit} visit
 */
export function runForm(visit) {
  const element = h("div", "stacked");
  const feedback = h("div", "feedback");
  /** @type {() => object | null} */
  let readOrder = () => null;
  const start = async () => {
    const order = readOrder();
    if (!order) return;
    const { notices } = await api("/runs", "POST", order);
    fill(feedback, notices.length > 0 && notice("info", notices.map(asSentence).join("\n")));
    await visit.refresh();
  };
  const run = runButton("Run", feedback, start, "primary");

  const form = (/** @type {Definition} */ { tasks, config }) => {
    if (tasks.suites.length === 0) {
      const advice = visit.server.editing
        ? h("a", { href: "#/suites" }, "Write the first one")
        : "Add a .yaml file of cases to evals/.";
      return card("New run", null, empty("No suites yet", advice));
    }
    const { controls, order } = controlsFor(tasks, config);
    readOrder = order;
    return h("section", { class: "card", "aria-label": "New run" }, h("div", "run-form", controls, run), feedback);
  };
  const show = (/** @type {Definition | null} */ definition) => {
    const { scope, available, reason } = visit.server;
    run.disabled = !available;
    const isAdmin = scope === "admin";
    refill(element, [reason, definition?.config, definition?.tasks.suites, definition?.tasks.guides], () => [
      reason && notice(isAdmin ? "warn" : "info", asSentence(reason)),
      isAdmin && definition && form(definition),
    ]);
  };
  return { element, show };
}
