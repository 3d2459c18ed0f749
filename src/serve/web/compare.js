// Two runs compared: which cases changed their verdict, and which inputs changed.

import { movedCard } from "../../report/web/changes.js";
import { effectRow, effectScale } from "../../report/web/comparisons.js";
import { badge, card, empty, h, refill } from "../../report/web/dom.js";
import { tile } from "../../report/web/figures.js";
import { asSentence, countOf, moment, percent, signedPercent } from "../../report/web/format.js";
import { extentBadges } from "../../report/web/notices.js";
import { caseLinks } from "../../report/web/place.js";
import { step } from "../../report/web/transcript.js";
import { api, path } from "./api.js";
import { diffLines } from "./diff.js";

/**
 * @param {string} label
 * @param {ListedRun} run
 */
function side(label, run) {
  const ungraded = run.cases - run.graded - run.skipped;
  return tile(
    label,
    percent(run.pass_rate),
    h("a", { href: path`#/runs/${run.id}` }, h("code", "", run.id)),
    ` · ${run.trigger} · ${moment(run.started)}`,
    h(
      "div",
      "row",
      badge(run.status),
      extentBadges(run),
      `${run.passed} of ${countOf(run.graded, "case")} passed`,
      ungraded > 0 && `, and ${ungraded} had no verdict`,
    ),
  );
}

/** @param {RunDiff} diff */
function comparison(diff) {
  const { earlier, later, changes } = diff;
  const suites = [...new Set([...earlier.suites, ...later.suites])];
  const group = (/** @type {string} */ label, /** @type {string[]} */ names, run = later, tone = "") =>
    names.length > 0 &&
    step(
      `${label} (${names.length})`,
      h("div", "chips uncovered", caseLinks(names, suites, path`#/runs/${run.id}`, tone)),
    );
  const groups = [
    group("Broken", diff.lost, later, "fail"),
    group("Fixed", diff.gained, later, "pass"),
    group("Added", diff.added),
    group("Removed", diff.removed, earlier),
    group(`Not in run ${later.id}`, diff.only_earlier, earlier),
    group(`Not in run ${earlier.id}`, diff.only_later),
  ];
  const swap = h("a", { class: "button", href: path`#/runs/${later.id}/compare/${earlier.id}` }, "Swap");
  const changed = changes.map((change) =>
    h("div", "step", h("strong", "", asSentence(change.description)), change.diff && diffLines(change.diff)),
  );
  return [
    h("div", "title", h("h1", "", "Compare runs"), h("div", "actions", swap)),
    h(
      "div",
      "tiles",
      side("From", earlier),
      side("To", later),
      tile("Change", signedPercent(diff.effect), `Over ${countOf(diff.pairs, "case")} graded in both`),
    ),
    movedCard(diff.values, (name) => caseLinks([name], suites, path`#/runs/${later.id}`)),
    h(
      "div",
      "columns",
      card("Cases", null, effectRow("Change in pass rate", diff), effectScale(), groups),
      card(
        "What changed",
        null,
        changed.length > 0
          ? changed
          : empty("No input that is recorded", "Both had the same guides, model, settings and data fingerprint."),
      ),
    ),
  ];
}

/**
 * @param {Visit} visit
 * @param {string} from
 * @param {string} to
 */
export async function compareView(visit, from, to) {
  const element = h("div", "contents");
  /** @type {RunDiff} */
  let diff = await api(path`/runs/${from}/diff/${to}`);
  const draw = () => refill(element, diff, () => comparison(diff));
  draw();
  visit.keepFresh(async () => {
    const { earlier, later } = diff;
    if (earlier.status === "complete" && later.status === "complete") return;
    diff = await api(path`/runs/${earlier.id}/diff/${later.id}`);
    draw();
  });
  return element;
}
