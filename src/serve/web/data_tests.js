// The charter's data tests, which run on demand.

import { badge, card, empty, fill, h, refill } from "../../report/web/dom.js";
import { resultTable } from "../../report/web/transcript.js";
import { actionButton } from "./actions.js";
import { api } from "./api.js";

/**
 * @param {string} name
 * @param {Child} state
 * @param {Child[]} detail
 */
const testLine = (name, state, ...detail) => h("li", "", h("div", "spread", h("code", "", name), state), detail);

/** @param {DataTest} test */
function resultLine({ name, passed, error, relation, failure, columns, rows }) {
  return testLine(
    name,
    badge(passed ? "pass" : error ? "error" : "fail"),
    error && h("p", "failed", error),
    failure && h("p", "failed", `${relation} has ${failure}`),
    rows.length > 0 && resultTable(columns, rows),
  );
}

/**
 * `show` takes the tests' names, or null when the workspace does not load. The tests need only its charter.
 * @param {Visit} visit
 */
export function dataTests(visit) {
  const element = h("div", "stacked");
  const list = h("ul", "tests");
  const ranAt = h("span", "muted");
  const feedback = h("div", "feedback");
  const none = () => empty("No data tests", "Add them under ", h("code", "", "tests"), " in charter.yaml.");
  /** @type {string[] | null} */
  let names = null;

  const clear = () => {
    fill(ranAt);
    fill(list, names?.map((name) => testLine(name, h("span", "muted", "Not run"))) ?? h("li", "muted", "Not run"));
  };
  const runTests = async () => {
    clear();
    /** @type {{tests: DataTest[]}} */
    const { tests } = await api("/data-tests", "POST");
    fill(ranAt, `Ran at ${new Date().toLocaleString()}`);
    fill(list, tests.length > 0 ? tests.map(resultLine) : h("li", "", none()));
  };
  const button = visit.server.scope === "admin" && actionButton("Run tests", feedback, runTests);
  const show = (/** @type {string[] | null} */ now) => {
    names = now;
    refill(element, names, () => {
      if (names?.length === 0) return card("Data tests", null, none());
      if (!ranAt.hasChildNodes()) clear();
      return card("Data tests", h("div", "row", ranAt, button), feedback, list);
    });
  };
  return { element, show };
}
