// What `improve` and `draft` have proposed: guides as diffs, and cases one by one, to accept or drop.

import { card, empty, errorNotice, fill, h, notice, refill } from "../../report/web/dom.js";
import { countOf } from "../../report/web/format.js";
import { actionButton, runButton } from "./actions.js";
import { ApiError, api, path } from "./api.js";
import { diffLines } from "./diff.js";
import { startProposal } from "./editor.js";
import { whyNoEditing } from "./files.js";

/**
 * @typedef {object} Context What a draft's card acts through.
 * @property {Visit} visit
 * @property {HTMLElement} feedback
 * @property {Set<string>} ticked The texts of the cases that are ticked, so that a tick lasts until its case changes.
 * @property {(verb: "accept" | "drop", choice: object, outcome: Child) => Promise<void>} decide
 */

const shownAs = (/** @type {ListedDraft} */ { folder, name }) => `${folder}/drafts/${name}`;

/**
 * @param {Context} context
 * @param {ListedDraft} listed
 * @param {Draft} draft
 */
function guideDraft({ visit, feedback, decide }, listed, { text, on_disk }) {
  const { name } = listed;
  const guide = h("a", { href: path`#/guides/${name}` }, `guides/${name}`);
  const drop = async () => {
    if (confirm(`Delete ${shownAs(listed)}?`)) await decide("drop", {}, `${shownAs(listed)} is deleted.`);
  };
  // `improve` only adds lines, so one that would go was probably written after the draft was.
  const lost = on_disk?.diff.split("\n").filter((line) => /^- .*\S/.test(line)).length ?? 0;
  const loss = `Accepting this draft removes ${countOf(lost, "line")} of guides/${name}.`;
  const accept = async () => {
    if (lost === 0 || confirm(`${loss} Accept it anyway?`))
      await decide("accept", { replaces: on_disk?.version }, ["The draft is now ", guide, "."]);
  };
  const actions = h(
    "div",
    "row",
    actionButton("Drop", feedback, drop, "quiet"),
    runButton("Evaluate", feedback, () => startProposal(visit, { doc_ids: [name] })),
    actionButton("Accept", feedback, accept, "primary"),
  );
  const diff = on_disk ? on_disk.diff : text.trimEnd().replace(/^/gm, "+ ");
  const change = on_disk ? "makes this change to" : "begins the new guide";
  return card(
    shownAs(listed),
    actions,
    lost > 0 && notice("warn", `${loss} The guide may have been edited since the draft was written.`),
    diff
      ? [h("p", "muted", `Accepting it ${change} guides/${name}.`), diffLines(diff)]
      : `It is the same as guides/${name}.`,
    on_disk && h("details", "", h("summary", "muted", "Read the whole draft"), h("pre", "", text)),
  );
}

/**
 * @param {Context} context
 * @param {ListedDraft} listed
 * @param {DraftedCase[]} cases
 */
function caseDrafts({ feedback, ticked, decide }, listed, cases) {
  const boxes = cases.map(({ text }) =>
    h("input", { type: "checkbox", checked: ticked.has(text), onchange: () => showChoice() }),
  );
  const chosen = () => cases.filter((_, i) => boxes[i].checked).map(({ id }) => id);
  const suite = h("a", { href: path`#/suites/${listed.name}` }, `evals/${listed.name}`);
  const dropChosen = async () => {
    const count = countOf(chosen().length, "drafted case");
    if (confirm(`Delete ${count}?`)) await decide("drop", { cases: chosen() }, `Deleted ${count}.`);
  };
  const acceptChosen = () =>
    decide("accept", { cases: chosen() }, [`Moved ${countOf(chosen().length, "case")} to `, suite, "."]);
  const drop = actionButton("Drop", feedback, dropChosen, "quiet");
  const accept = actionButton("Accept", feedback, acceptChosen, "primary");
  const all = h("input", { type: "checkbox" });
  const count = h("span");
  function showChoice() {
    ticked.clear();
    for (const [i, box] of boxes.entries()) if (box.checked) ticked.add(cases[i].text);
    const { length } = chosen();
    for (const button of [drop, accept]) button.disabled = length === 0;
    Object.assign(all, { checked: length === cases.length, indeterminate: length > 0 && length < cases.length });
    fill(count, `${length} of ${countOf(cases.length, "case")} ticked`);
  }
  all.onchange = () => {
    for (const box of boxes) box.checked = all.checked;
    showChoice();
  };
  showChoice();
  const items = cases.map(({ question, tags, text }, i) =>
    h(
      "li",
      "step",
      h(
        "label",
        "check",
        boxes[i],
        h("strong", "", question),
        tags.includes("model-written") && h("span", "badge warn", "model-written"),
      ),
      h("pre", "", text.trimEnd()),
    ),
  );
  const advice = `Check that each question asks for just what its SQL gives. Accepted cases move to evals/${listed.name}.`;
  const actions = h("div", "row", h("label", "check muted", all, count), drop, accept);
  return card(shownAs(listed), actions, h("p", "muted", advice), h("ul", "reviewed", items));
}

/**
 * @param {Omit<Context, "decide">} shared
 * @param {ListedDraft} listed
 */
async function draftCard(shared, listed) {
  const { visit, feedback } = shared;
  const route = path`/drafts/${listed.folder}/${listed.name}`;
  /** @type {Draft | ApiError} */
  const draft = await api(route).catch((error) => (error.status >= 400 ? error : Promise.reject(error)));
  if (draft instanceof ApiError) return card(shownAs(listed), null, errorNotice(draft));
  /** @type {Context["decide"]} */
  const decide = async (verb, choice, outcome) => {
    await api(`${route}/${verb}`, "POST", { version: draft.version, ...choice }).finally(() => visit.refresh());
    fill(feedback, notice("info", outcome));
  };
  const context = { ...shared, decide };
  return draft.cases ? caseDrafts(context, listed, draft.cases) : guideDraft(context, listed, draft);
}

function noDrafts() {
  const command = (/** @type {string} */ name) => h("code", "", `datacharter ${name}`);
  const advice = [command("improve"), " proposes guides, and ", command("draft"), " proposes cases."];
  return h("section", "card", empty("No drafts", advice));
}

/**
 * @param {Visit} visit
 * @param {string} [wanted] As FOLDER/NAME.
 */
export async function draftsView(visit, wanted) {
  if (!visit.server.editing) return h("section", "card", whyNoEditing(visit.server));
  const keyOf = (/** @type {ListedDraft} */ { folder, name }) => `${folder}/${name}`;
  const list = h("nav", { class: "files", "aria-label": "Drafts" });
  const feedback = h("div", "feedback");
  const body = h("div", "stacked");
  const shared = { visit, feedback, ticked: new Set() };
  /** @type {ListedDraft | undefined | null} Null until the first look. */
  let shown = null;
  const look = async () => {
    /** @type {{drafts: ListedDraft[]}} */
    const { drafts } = await api("/drafts");
    const key = shown ? keyOf(shown) : wanted;
    const same = drafts.find((one) => keyOf(one) === key);
    const open = same ?? drafts.at(0);
    const link = (/** @type {ListedDraft} */ one) =>
      h("a", { href: path`#/drafts/${keyOf(one)}`, "aria-current": one === open && "page" }, keyOf(one));
    refill(list, [drafts.map(keyOf), open && keyOf(open)], () => drafts.map(link));
    if (JSON.stringify(open) === JSON.stringify(shown)) return;
    if (!same) shared.ticked.clear();
    fill(body, open ? await draftCard(shared, open) : noDrafts());
    // What its reader has read is no longer what the buttons act on. A choice's own outcome replaces this.
    const reread = `This draft, or the file that it is for, changed on disk. It was read again at ${new Date().toLocaleTimeString()}.`;
    if (key && (shown || !same)) fill(feedback, notice("warn", same ? reread : `The draft ${key} is no longer there.`));
    shown = open;
  };
  await look();
  visit.keepFresh(look);
  return [h("h1", "", "Drafts"), h("div", "workbench drafts", list, h("div", "stacked", feedback, body))];
}
