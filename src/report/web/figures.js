// The pieces that show a number.

import { h } from "./dom.js";

/**
 * @param {string} label
 * @param {string} figure
 * @param {Child[]} detail
 */
export function tile(label, figure, ...detail) {
  return h("div", "tile", h("span", "label", label), h("strong", "figure", figure), h("div", "muted", detail));
}

/**
 * One bar, split in proportion.
 * @param {[tone: string, count: number][]} parts
 */
export function stackedBar(parts) {
  const shown = parts.filter(([, count]) => count > 0);
  return h(
    "div",
    { class: "stack", "aria-hidden": "true" },
    shown.map(([tone, count]) => h("span", { class: tone, "--share": count })),
  );
}
