// A case's trials, turn by turn, with two variants side by side.

import { diagnosis } from "./causes.js";
import { badge, fill, h, select, table } from "./dom.js";
import { countOf, duration, spending, variantTitle } from "./format.js";
import { currentPlace, remember } from "./place.js";

const sqlWords =
  /('(?:[^']|'')*'|--.*|\b(?:select|from|where|group|order|by|having|limit|join|left|right|inner|on|using|as|and|or|not|in|is|null|with|case|when|then|else|end|distinct|union|all|create|replace|table|drop|insert|into|update|set|delete|between|like|desc|asc|over)\b)/i;

/** @param {string} sql */
function sqlBlock(sql) {
  const tokens = sql
    .split(sqlWords)
    .map((part, i) => (i % 2 ? h("span", /^\w/.test(part) ? "keyword" : "literal", part) : part));
  return h("pre", "sql", tokens);
}

/**
 * Gives a number as `{digits}`, since a double would round a long one. Null when the text is not JSON.
 * @param {string} text
 */
function parseExactly(text) {
  try {
    return JSON.parse(
      text.replace(/"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g, (token) =>
        token[0] === '"' ? token : `{"digits":"${token}"}`,
      ),
    );
  } catch {
    return null;
  }
}

/** @typedef {string | boolean | null | {digits: string}} Cell */

/**
 * @param {string[]} columns
 * @param {Cell[][]} rows
 */
export function resultTable(columns, rows) {
  const cellOf = (/** @type {Cell} */ cell) => {
    if (cell === null) return h("td", "muted", "NULL");
    return typeof cell === "object" ? h("td", "number", cell.digits) : h("td", "", String(cell));
  };
  return h(
    "div",
    "result",
    table(
      columns.map(String),
      rows.map((row) => h("tr", "", row.map(cellOf))),
    ),
  );
}

/** @param {string} output What a tool told the agent. */
function toolOutput(output) {
  const result = parseExactly(output);
  if (!Array.isArray(result?.columns) || !Array.isArray(result.rows) || !result.rows.every(Array.isArray))
    return h("pre", /^error/i.test(output) ? "failed" : "", output);
  const note = result.note ?? (result.rows.length === 0 && "No rows.");
  return [resultTable(result.columns, result.rows), note && h("p", "muted", String(note))];
}

/**
 * @param {string} label
 * @param {Child[]} content
 */
export function step(label, ...content) {
  return h("div", "step", h("span", "label", label), content);
}

/**
 * @param {Turn} turn
 * @param {string} speaker
 */
export function turnSteps({ text, reasoning, calls, outputs }, speaker = "Answer") {
  const callSteps = calls.map((call, i) => {
    const sql = parseExactly(call.arguments)?.sql;
    const asked = typeof sql === "string" ? sqlBlock(sql) : call.arguments !== "{}" && h("pre", "", call.arguments);
    return step(call.name.replaceAll("_", " "), asked, i < outputs.length && toolOutput(outputs[i]));
  });
  return [
    reasoning.trim() && h("details", "step", h("summary", "label", "Reasoning"), h("p", "prose muted", reasoning)),
    text.trim() && step(calls.length > 0 ? "Says" : speaker, h("p", "prose", text.trim())),
    callSteps,
    calls.length === 0 && outputs.map((output) => step("Then", h("p", "prose", output))),
  ];
}

/** @param {Trial} trial */
function trialBody(trial) {
  const logSteps = (/** @type {boolean} */ setup) =>
    trial.log
      ?.filter((entry) => (entry.stage === "setup") === setup)
      .map(({ stage, text, error }) =>
        step(
          `${stage} log`,
          stage === "agent" ? h("pre", "", text) : sqlBlock(text),
          error && h("pre", "failed", error),
        ),
      );
  const checks = trial.checks.map(({ type, verdict, detail, difference, reference }) =>
    h(
      "li",
      "",
      h("code", `chip ${verdict}`, type),
      h("span", "prose", detail),
      difference && h("pre", "difference", difference),
      reference && h("div", "reference", step("Reference SQL", sqlBlock(reference))),
    ),
  );
  // An agent on its own connection reports its SQL, and makes no calls.
  const reported = trial.turns.every((turn) => turn.calls.length === 0) ? trial.queries : [];
  return [
    diagnosis(trial),
    h("ul", "checks", checks),
    h(
      "div",
      "steps",
      logSteps(true),
      reported.map((sql) => step("Reported SQL", sqlBlock(sql))),
      trial.turns.map((turn) => turnSteps(turn)),
      trial.turns.length === 0 && trial.answer && step("Answer", h("p", "prose", trial.answer)),
      trial.judge_turns.map((turn) => turnSteps(turn, "Judge")),
      trial.captures?.map((one) =>
        step("Built", h("p", "", `${one.table}: ${countOf(one.rows, "row")}, ${one.rows_kept} kept`)),
      ),
      logSteps(false),
    ),
    h(
      "p",
      "muted",
      trial.reused ? "Reused from an earlier run" : `${duration(trial.seconds)} · ${spending(trial.usage)}`,
    ),
  ];
}

/**
 * @param {Trial[]} trials
 * @param {string[]} variants Those that this column can show.
 * @param {(variant: string) => Verdict} verdictOf
 */
function variantColumn(trials, variants, verdictOf) {
  const heading = h("span", "row");
  const body = h("div", "trial-body");
  const showVariant = (/** @type {string} */ variant) => {
    const samples = trials.filter((trial) => trial.variant === variant);
    const agrees = (/** @type {Trial} */ trial) => trial.verdict === verdictOf(variant);
    const lucky = samples.findIndex((trial) => agrees(trial) && trial.witness);
    const telling = lucky >= 0 ? lucky : Math.max(0, samples.findIndex(agrees));
    const showSample = (/** @type {string} */ index) => fill(body, trialBody(samples[Number(index)]));
    /** @type {[string, string][]} */
    const options = samples.map((trial, i) => [String(i), `Sample ${trial.sample}: ${trial.verdict}`]);
    fill(
      heading,
      samples.length > 1 && select("Sample", options, String(telling), showSample),
      badge(verdictOf(variant)),
    );
    showSample(String(telling));
  };
  const first = variants.find((name) => name === currentPlace().state.get("variant")) ?? variants[0];
  const choose = (/** @type {string} */ variant) => {
    remember("variant", variant);
    showVariant(variant);
  };
  showVariant(first);
  const title =
    variants.length > 1
      ? select(
          "Variant",
          variants.map((name) => [name, variantTitle(name)]),
          first,
          choose,
        )
      : h("h3", "", variantTitle(variants[0]));
  return h("article", "trial", h("header", "spread", title, heading), body);
}

/**
 * @param {Trial[]} trials
 * @param {string[]} variants The run's, in order.
 * @param {CaseRow} row
 */
export function transcripts(trials, variants, row) {
  const [main, ...others] = variants.filter((name) => trials.some((trial) => trial.variant === name));
  const verdictOf = (/** @type {string} */ name) => row.by_variant[variants.indexOf(name)];
  return h(
    "div",
    "sides",
    variantColumn(trials, [main], verdictOf),
    others.length > 0 && variantColumn(trials, others, verdictOf),
  );
}
