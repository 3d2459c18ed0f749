// The guides or the suites: their list, and the one that is open.

import { empty, errorNotice, h, refill } from "../../report/web/dom.js";
import { currentPlace } from "../../report/web/place.js";
import { api, path } from "./api.js";
import { autorunSwitch } from "./autorun.js";
import { Editor } from "./editor.js";
import { OpenFile, openFiles, unsavedCards, unsavedFiles } from "./unsaved.js";

const kinds = {
  guides: { title: "Guides", noun: "guide", folder: "guides", extension: ".md", named: /\.md$/i },
  suites: { title: "Suites", noun: "suite", folder: "evals", extension: ".yaml", named: /\.ya?ml$/i },
};
const mostNameBytes = 120;

/** @typedef {keyof typeof kinds} Section */

/** A case that can be saved as it is, on one of the workspace's own tables. */
async function firstSuite() {
  // If the data does not open, saving will say why.
  const { tables } = await api("/tables").catch(() => ({ tables: [] }));
  const [table = "TABLE"] = tables;
  const quoted = (/** @type {string} */ text) => (/^[\w .?(*)]+$/.test(text) ? text : JSON.stringify(text));
  return `version: 1
cases:
  - question: ${quoted(`How many rows are there in ${table}?`)}
    expect:
      - type: result_scalar
        sql: ${quoted(`SELECT count(*) FROM ${table}`)}
`;
}

/**
 * @param {Visit} visit
 * @param {Section} section
 * @param {string} name
 * @param {boolean} exists
 */
async function openEditor(visit, section, name, exists) {
  let file = new OpenFile(kinds[section].folder, name);
  const held = openFiles.get(file.shown);
  if (held?.isUnsaved) file = held;
  else if (exists) file.take(await api(file.route));
  else if (section === "suites") file.typed = await firstSuite();
  // A later visit may have the record by now.
  if (visit.signal.aborted) return null;
  openFiles.set(file.shown, file);
  const onDelete = () => {
    history.replaceState(null, "", `#/${section}`);
    visit.redraw();
  };
  return new Editor(visit, file, onDelete).element;
}

/**
 * Why the server would refuse the name, so that nobody writes a text that cannot be saved.
 * @param {string} name
 */
function flawIn(name) {
  if (new TextEncoder().encode(name).length > mostNameBytes)
    return `A name has at most ${mostNameBytes} bytes, with its ending. Shorten it.`;
  if (/[\\\p{Cc}]/u.test(name)) return "A name has no backslash or control character.";
  if (name.split("/").some((part) => part === "" || part.startsWith(".") || part === "drafts"))
    return "No part of a name may be empty, start with a dot, or be “drafts”.";
  return "";
}

/** @param {Section} section */
function newFileForm(section) {
  const { noun, extension, named } = kinds[section];
  const wholeName = () => (named.test(input.value.trim()) ? input.value.trim() : input.value.trim() + extension);
  /** @type {HTMLInputElement} */
  const input = h("input", {
    required: true,
    placeholder: `New ${noun}`,
    "aria-label": `Name of a new ${noun}`,
    oninput: () => input.setCustomValidity(flawIn(wholeName())),
  });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    location.hash = path`#/${section}/${wholeName()}?new=1`;
  };
  return h("form", { class: "new-file", onsubmit }, input, h("button", "", "Add"));
}

/** @param {Availability} server */
export function whyNoEditing({ scope }) {
  return scope === "admin"
    ? empty("Editing is off", "The server changes files only when it is bound to a loopback address.")
    : empty("This is for admins", "Sign in with an admin token to change guides and suites.");
}

/**
 * @param {Visit} visit
 * @param {Section} section
 * @param {string} [wanted]
 */
export async function filesView(visit, section, wanted) {
  if (!visit.server.editing) return [h("section", "card", whyNoEditing(visit.server)), unsavedCards()];
  const { title, noun, folder } = kinds[section];
  const listed = async () => /** @type {string[]} */ ((await api("/files"))[folder]);
  const unsaved = () => unsavedFiles().flatMap((file) => (file.folder === folder ? file.name : []));
  const onDisk = await listed();
  const known = [...onDisk, ...unsaved()];
  const name = wanted || known[0];
  const opens = known.includes(name) || (name && currentPlace().state.has("new") && !flawIn(name));

  const list = h("nav", { class: "files", "aria-label": title });
  const showList = (/** @type {string[]} */ files) => {
    const names = [...new Set([...files, ...unsaved(), ...(opens ? [name] : [])])];
    const link = (/** @type {string} */ one) =>
      h(
        "a",
        { href: path`#/${section}/${one}`, "aria-current": one === name && "page" },
        one,
        one !== name && unsaved().includes(one) && h("span", "muted", " · unsaved"),
      );
    refill(list, names, () => names.map(link));
  };
  showList(onDisk);
  visit.keepFresh(async () => showList(await listed()));

  const none = empty(
    name ? `There is no ${noun} ${name}` : `No ${noun}s yet`,
    `Give a new ${noun} a name to start writing it.`,
  );
  const editor = opens
    ? await openEditor(visit, section, name, onDisk.includes(name)).catch(errorNotice)
    : h("section", "card", none);
  return [
    h("div", "title", h("h1", "", title), section === "guides" && autorunSwitch(visit)),
    h("div", "workbench", h("aside", "stacked", list, newFileForm(section)), editor),
  ];
}
