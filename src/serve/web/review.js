// What `check` says of a suite that is not yet in the workspace.

import { h } from "../../report/web/dom.js";
import { countOf } from "../../report/web/format.js";

/** @param {SuiteReview} review */
export function reviewBadge({ errors, warnings }) {
  if (errors.length > 0) return h("span", "badge fail", countOf(errors.length, "error"));
  return warnings.length > 0
    ? h("span", "badge warn", countOf(warnings.length, "warning"))
    : h("span", "badge pass", "sound");
}

/** @param {SuiteReview} review */
export function findings({ errors, warnings }) {
  return [errors.map((line) => h("p", "failed prose", line)), warnings.map((line) => h("p", "prose", line))];
}
