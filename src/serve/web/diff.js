// The lines by which two texts differ.

import { h } from "../../report/web/dom.js";

const mostLines = 2000;

/** @param {string} diff Lines that each start with "+" or "-". */
export function diffLines(diff) {
  const lines = diff.trimEnd().split("\n");
  const tone = (/** @type {string} */ line) => (line.startsWith("+") ? "pass" : line.startsWith("-") && "fail");
  return h(
    "pre",
    { class: "lines", tabindex: 0 },
    lines.slice(0, mostLines).map((line) => h("div", { class: tone(line) }, line || " ")),
    lines.length > mostLines && h("div", "", `… and ${lines.length - mostLines} more lines`),
  );
}
