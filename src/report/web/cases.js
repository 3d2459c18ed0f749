// The list of a run's cases, each of which opens on its transcripts.

import { causeText } from "./causes.js";
import { arrange, badge, card, empty, fill, h, load, refill } from "./dom.js";
import { countOf, variantTitle } from "./format.js";
import { currentPlace, remember } from "./place.js";
import { transcripts } from "./transcript.js";

const rowsAtOnce = 100;

/** @typedef {{suite: string, key: string, row: CaseRow}} ListedCase */

/**
 * An error under any variant counts, since it leaves the run incomplete.
 * @param {CaseRow} row
 */
export const isFailure = (row) => row.verdict === "fail" || row.by_variant.includes("error");

/**
 * @param {RunView} view
 * @param {ListedCase} listed
 */
function caseSummary({ run, variants, suites }, { key, row }) {
  const others = row.by_variant.map(
    (verdict, i) => (i === 1 || (i > 1 && verdict === "error")) && ` · ${variantTitle(variants[i].name)}: ${verdict}`,
  );
  const cause = row.causes.find((one) => one.kind !== "unknown");
  const isUnasked = row.verdict === "pending" || (row.verdict === "skipped" && run.experiment);
  const reason = cause ? causeText(cause) : !isUnasked && (row.reason ?? row.error);
  return h(
    "summary",
    "",
    badge(row.verdict),
    h(
      "span",
      "case-text",
      h("span", "question", row.question),
      h(
        "span",
        "muted",
        h("code", "", suites.length > 1 ? key : row.id),
        ` · ${row.class}`,
        run.samples > 1 && ` · ${row.samples_passed} of ${countOf(row.samples_graded, "sample")} passed`,
        others,
      ),
      reason && h("span", "reason", reason),
    ),
    h(
      "span",
      "chips",
      row.lucky && h("span", "badge warn", "lucky"),
      row.checks.map(({ name, verdict }) => h("code", { class: `chip ${verdict}`, title: verdict }, name)),
    ),
  );
}

/**
 * @param {RunView} view
 * @param {ListedCase} listed
 * @param {TrialSource} trialsOf
 * @param {boolean} open
 */
function caseRow(view, listed, trialsOf, open) {
  const { run, variants } = view;
  const { suite, key, row } = listed;
  const body = h("div", "case-body");
  const drawTranscripts = async () => {
    if (run.pruned) return empty("No transcript", "Retention has removed this run's transcripts. Its verdicts remain.");
    if (row.verdict === "skipped" && !run.experiment)
      return empty("Skipped", "Only the judge can grade this case, and it was off.");
    const trials = await trialsOf(suite, row.id);
    if (typeof trials === "string") return empty("No transcript", trials);
    const names = variants.map((variant) => variant.name);
    return trials.length > 0 ? transcripts(trials, names, row) : empty("No transcript", "This case has not been run.");
  };
  const toggled = () => {
    if (details.open && !body.querySelector(".trial")) load(body, drawTranscripts);
    if (details.open) remember("case", key);
    else if (currentPlace().state.get("case") === key) remember("case", "");
  };
  const details = h("details", { class: "case", open, ontoggle: toggled }, caseSummary(view, listed), body);
  return details;
}

/** Draws a page of rows at a time, so that thousands of cases open as quickly as ten. */
export class CaseList {
  #view;
  #trialsOf;
  /** From 0. */
  #page;
  /** @type {Map<string, {state: string, element: HTMLDetailsElement}>} The rows on this page, by their keys. */
  #rows = new Map();
  #list = h("div", "cases");
  #pager = h("div", "pager");
  #failureCount = h("span");
  #search = h("input", {
    type: "search",
    placeholder: "Search cases",
    "aria-label": "Search cases",
    value: currentPlace().state.get("q"),
    oninput: () => this.#filter(),
  });
  #failuresOnly = h("input", {
    type: "checkbox",
    checked: currentPlace().state.has("failed"),
    onchange: () => this.#filter(),
  });

  /**
   * @param {RunView} view
   * @param {TrialSource} trialsOf
   */
  constructor(view, trialsOf) {
    this.#view = view;
    this.#trialsOf = trialsOf;
    const { state } = currentPlace();
    const linked = this.#matching().findIndex((one) => one.key === state.get("case"));
    this.#page = linked < 0 ? (Number.parseInt(state.get("page") ?? "", 10) || 1) - 1 : Math.floor(linked / rowsAtOnce);
    const controls = h("div", "row", h("label", "check", this.#failuresOnly, this.#failureCount), this.#search);
    this.element = card("Cases", controls, this.#list, this.#pager);
  }

  /** @param {RunView} view */
  update(view) {
    this.#view = view;
    const failures = view.suites.flatMap((suite) => suite.cases.filter(isFailure));
    fill(this.#failureCount, `Failures only (${failures.length})`);
    this.#draw();
  }

  /** Scrolls once the row is on the page, and again when its trials have made the page long enough. */
  scrollToLinked() {
    const row = this.#list.querySelector("[open]");
    if (!row) return;
    const observer = new ResizeObserver(() => {
      row.scrollIntoView();
      if (row.querySelector(".trial")) observer.disconnect();
    });
    observer.observe(row);
  }

  #matching() {
    const words = this.#search.value.trim().toLowerCase();
    return this.#view.suites
      .flatMap(({ name, cases }) => cases.map((row) => ({ suite: name, key: `${name}/${row.id}`, row })))
      .filter(({ row }) => !this.#failuresOnly.checked || isFailure(row))
      .filter(({ key, row }) => `${key} ${row.question}`.toLowerCase().includes(words));
  }

  #filter() {
    remember("q", this.#search.value);
    remember("failed", this.#failuresOnly.checked ? "1" : "");
    this.#turnTo(0);
  }

  /** @param {number} page */
  #turnTo(page) {
    this.#page = page;
    remember("page", page > 0 ? String(page + 1) : "");
    this.#draw();
    if (!this.#rows.has(currentPlace().state.get("case") ?? "")) remember("case", "");
  }

  /** @param {ListedCase} listed */
  #rowOf(listed) {
    const state = JSON.stringify(listed.row);
    const drawn = this.#rows.get(listed.key);
    if (drawn?.state === state) return drawn;
    const open = drawn ? drawn.element.open : currentPlace().state.get("case") === listed.key;
    return { state, element: caseRow(this.#view, listed, this.#trialsOf, open) };
  }

  #draw() {
    const cases = this.#matching();
    const pages = Math.ceil(cases.length / rowsAtOnce);
    const page = Math.max(0, Math.min(this.#page, pages - 1));
    const first = page * rowsAtOnce;
    this.#rows = new Map(cases.slice(first, first + rowsAtOnce).map((one) => [one.key, this.#rowOf(one)]));
    const rows = [...this.#rows.values()].map(({ element }) => element);
    const none = this.#search.value
      ? empty("No case matches", "Try fewer words.")
      : empty("No failures", "No case has failed or ended in an error.");
    arrange(this.#list, rows.length > 0 ? rows : [none]);

    const turn = (/** @type {string} */ label, /** @type {number} */ to) => {
      const onclick = () => {
        this.#turnTo(to);
        this.#list.querySelector("summary")?.focus();
      };
      return h("button", { disabled: to < 0 || to >= pages, onclick }, label);
    };
    const position = `${first + 1} to ${first + rows.length} of ${countOf(cases.length, "case")}`;
    refill(
      this.#pager,
      position,
      () => pages > 1 && [h("span", "muted", position), turn("Previous", page - 1), turn("Next", page + 1)],
    );
  }
}
