// The address, which holds the view and its state, so that a link or a reload brings both back.

import { h } from "./dom.js";

/** The part of the address after "#". */
export function currentPlace() {
  const [path, query] = location.hash.slice(1).split("?", 2);
  return { path, state: new URLSearchParams(query) };
}

/**
 * Keeps a piece of the view's state in the address. An empty value removes it.
 * @param {string} name
 * @param {string} value
 */
export function remember(name, value) {
  const { path, state } = currentPlace();
  if (value) state.set(name, value);
  else state.delete(name);
  history.replaceState(null, "", `#${path}${String(state) && "?"}${state}`);
}

/**
 * Chips that each open a case.
 * @param {string[]} names As reports give them: with one suite, a name leaves the suite out.
 * @param {string[] | null} suites Null when every name has its suite.
 * @param {string} address Of the run.
 * @param {string} [tone]
 */
export function caseLinks(names, suites, address, tone = "") {
  const most = 200;
  const link = (/** @type {string} */ name) => {
    const key = !suites || suites.length > 1 ? name : `${suites[0]}/${name}`;
    return h("a", { href: `${address}?case=${encodeURIComponent(key)}` }, h("code", `chip ${tone}`, name));
  };
  return [names.slice(0, most).map(link), names.length > most && h("span", "muted", `and ${names.length - most} more`)];
}
