// A text area with line numbers, on which lines can be marked.

import { h } from "../../report/web/dom.js";

/** The numbers belong to an unseen copy of the text, which wraps as the text does and gives it its height. */
export class NumberedText {
  #copy = h("div", { class: "copy", "aria-hidden": "true" });
  /** @type {string[]} */
  #lines = [];

  /**
   * @param {string} label
   * @param {string} text
   * @param {() => void} onEdit
   */
  constructor(label, text, onEdit) {
    const oninput = () => {
      this.#follow();
      onEdit();
    };
    this.input = h("textarea", { "aria-label": label, spellcheck: "false", autocapitalize: "off", oninput });
    this.input.value = text;
    this.element = h("div", "text-frame", h("div", "numbered", this.#copy, this.input));
    this.#follow();
  }

  /** @param {string} text */
  replace(text) {
    this.input.value = text;
    this.#follow();
  }

  /** Replaces only the lines that changed, so that typing in a long suite stays quick. */
  #follow() {
    const before = this.#lines;
    const after = this.input.value.split("\n");
    const shorter = Math.min(before.length, after.length);
    let head = 0;
    while (head < shorter && before[head] === after[head]) head++;
    let tail = 0;
    while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;

    const rows = [...this.#copy.children];
    const fresh = document.createDocumentFragment();
    for (const line of after.slice(head, after.length - tail)) fresh.append(h("div", "", line || " "));
    for (const row of rows.slice(head, before.length - tail)) row.remove();
    this.#copy.insertBefore(fresh, rows[before.length - tail] ?? null);
    this.#lines = after;
  }

  /** @param {number[]} lines From 1. */
  mark(lines) {
    for (const row of this.#copy.querySelectorAll(".wrong")) row.classList.remove("wrong");
    for (const line of lines) this.#copy.children[line - 1]?.classList.add("wrong");
  }

  /** @param {number} line */
  goTo(line) {
    const start = this.#lines.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);
    this.input.focus({ preventScroll: true });
    this.input.setSelectionRange(start, start);
    this.#copy.children[line - 1]?.scrollIntoView({ block: "nearest" });
  }
}
