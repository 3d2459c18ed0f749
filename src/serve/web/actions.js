// Buttons that do something on the server, and do it once.

import { errorNotice, fill, h } from "../../report/web/dom.js";
import { pause } from "./api.js";

/**
 * A button that takes one press at a time, and shows in `feedback` why its work failed.
 * @param {string} label
 * @param {HTMLElement} feedback
 * @param {() => Promise<unknown>} work
 * @param {string} [kind]
 * @param {number} [restSeconds] How long it stays off after work that succeeded.
 */
export function actionButton(label, feedback, work, kind = undefined, restSeconds = 0) {
  const onclick = async (/** @type {MouseEvent} */ { detail: clicks }) => {
    // By the second half of a double click the work may be done, and another button may be in this one's place.
    if (button.ariaDisabled || clicks > 1) return;
    button.ariaDisabled = "true";
    fill(feedback);
    await work().then(
      () => pause(restSeconds),
      (error) => fill(feedback, errorNotice(error)),
    );
    button.ariaDisabled = null;
  };
  const button = h("button", { type: "button", class: kind, onclick }, label);
  return button;
}

/**
 * For starting a run, which costs money and may take the server less time than a second press takes a hand.
 * @param {string} label
 * @param {HTMLElement} feedback
 * @param {() => Promise<unknown>} work
 * @param {string} [kind]
 */
export function runButton(label, feedback, work, kind) {
  return actionButton(label, feedback, work, kind, 1);
}
