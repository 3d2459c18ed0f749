// What can be done with an unsaved guide once a run has evaluated it.

import { fill, h, notice } from "../../report/web/dom.js";
import { actionButton } from "./actions.js";
import { path } from "./api.js";
import { unsavedFiles } from "./unsaved.js";

/** @param {string} run */
export function proposalChoices(run) {
  const file = unsavedFiles().find((one) => one.evaluated?.run === run);
  if (!file) return null;
  const choices = h("div", "stacked");
  const feedback = h("div", "feedback");
  const back = h("a", { class: "button", href: path`#/guides/${file.name}` }, "Back to the editor");
  const conclude = (/** @type {string} */ outcome) => fill(choices, notice("info", h("div", "spread", outcome, back)));
  const save = async () => {
    await file.save();
    conclude(`${file.shown} is saved.`);
  };
  const revert = () => file.discard() && conclude(`The change is discarded, and ${file.shown} stays as it was.`);
  const isEvaluated = file.typed === file.evaluated?.typed;
  const words = isEvaluated
    ? `This run tries your unsaved text of ${file.shown}.`
    : `You have edited ${file.shown} again since this run tried it.`;
  const buttons = isEvaluated
    ? [h("button", { onclick: revert }, "Revert"), back, actionButton("Save the guide", feedback, save, "primary")]
    : back;
  return fill(choices, notice("info", h("div", "spread", words, h("div", "row", buttons))), feedback);
}
