// Elements are built here and only here. A string always becomes a text node, so no text can turn into markup.

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function nodesOf(child) {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  if (child === false || child === null || child === undefined || child === "") return [];
  return [child instanceof Node ? child : String(child)];
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...nodesOf(children));
  return element;
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Fills the element only if `data` differs from last time, so that a look at the server disturbs nothing that it need not.
 * @param {Element} element
 * @param {unknown} data
 * @param {() => Child} draw
 */
export function refill(element, data, draw) {
  const text = JSON.stringify([data]);
  if (drawnFrom.get(element) === text) return;
  fill(element, draw());
  drawnFrom.set(element, text);
}

/**
 * As `fill`, but a child that stays is not moved, and so keeps the focus.
 * @param {Element} element
 * @param {Element[]} children
 */
export function arrange(element, children) {
  for (const child of [...element.children]) if (!children.includes(child)) child.remove();
  for (const [i, child] of children.entries()) {
    if (element.children[i] !== child) element.insertBefore(child, element.children[i] ?? null);
  }
}

/**
 * A function is a listener, and a name that starts with "--" is a CSS property.
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === null || value === undefined) continue;
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, children);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} attributes A string is its class.
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const all = typeof attributes === "string" ? { class: attributes || null } : attributes;
  return build(document.createElement(tag), all, children);
}

/**
 * @param {string} title
 * @param {Child} aside Shown opposite the title.
 * @param {Child[]} children
 */
export function card(title, aside, ...children) {
  return h("section", "card", h("header", "", h("h2", "", title), aside), children);
}

/**
 * @param {"info" | "warn" | "bad"} tone
 * @param {Child[]} children
 */
export function notice(tone, ...children) {
  return h("div", { class: `notice ${tone}`, role: tone === "bad" ? "alert" : "status" }, children);
}

/**
 * @param {unknown} error
 * @param {Child} [remedy]
 */
export function errorNotice(error, remedy) {
  return notice("bad", error instanceof Error ? error.message : String(error), remedy && h("div", "row", remedy));
}

/**
 * @param {string} title
 * @param {Child[]} advice
 */
export function empty(title, ...advice) {
  return h("div", "empty", h("strong", "", title), h("p", "", advice));
}

/**
 * Shows a placeholder in the element until `draw` gives its content or fails.
 * @template {Element} E
 * @param {E} element
 * @param {() => Promise<Child>} draw
 */
export function load(element, draw) {
  fill(element, h("div", { class: "loading", role: "status" }, "Loading…"));
  draw().then(
    (content) => fill(element, content),
    (error) => fill(element, errorNotice(error, h("button", { onclick: () => load(element, draw) }, "Try again"))),
  );
  return element;
}

/**
 * A sentence in which backticks mark code.
 * @param {string} text
 */
export function withCode(text) {
  return text.split("`").map((part, i) => (i % 2 ? h("code", "", part) : part));
}

/** @param {string} state A verdict, or a run's status. */
export function badge(state) {
  return h("span", `badge ${state}`, state);
}

/**
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export function select(label, options, chosen, choose) {
  return h(
    "select",
    { "aria-label": label, onchange: (event) => choose(event.target.value) },
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
}

/**
 * @param {Child[]} headings
 * @param {Node[]} rows
 */
export function table(headings, rows) {
  const head = h("tr", "", ...headings.map((heading) => h("th", { scope: "col" }, heading)));
  return h("div", { class: "scroll", tabindex: 0 }, h("table", "", h("thead", "", head), h("tbody", "", rows)));
}
