// The editors of guides and suites.

import { empty, errorNotice, fill, h, notice } from "../../report/web/dom.js";
import { duration } from "../../report/web/format.js";
import { currentPlace } from "../../report/web/run.js";
import { ApiError, actionButton, api, asSentence, path, poll } from "./api.js";
import { NumberedText } from "./text_area.js";

const kinds = {
  guides: { title: "Guides", noun: "guide", folder: "guides", extension: ".md", named: /\.md$/i, template: "" },
  suites: {
    title: "Suites",
    noun: "suite",
    folder: "evals",
    extension: ".yaml",
    named: /\.ya?ml$/i,
    template:
      "version: 1\ncases:\n  - question: How many orders are there?\n    expect:\n      - type: result_scalar\n        sql: SELECT count(*) FROM orders\n",
  },
};

/** @typedef {keyof typeof kinds} Section */
/** @typedef {{text: string, version: string | null}} Saved A new file has no version. */

/**
 * @typedef {object} OpenFile
 * @property {string} typed
 * @property {Saved} saved What it was typed over.
 * @property {Promise<unknown> | null} saving The save in flight.
 * @property {() => void} showState In the editor that opened it last.
 */

/**
 * By address. Every visit to a file shares one record, since its text and a slow save both outlive a visit.
 * @type {Map<string, OpenFile>}
 */
const openFiles = new Map();

/** @param {string} text As a text area would hold it. */
const withPlainLineEnds = (text) => text.replace(/\r\n?/g, "\n");

/** @param {OpenFile} file */
const isDraft = ({ typed, saved, saving }) => saving !== null || typed !== withPlainLineEnds(saved.text);

addEventListener("beforeunload", (event) => {
  if ([...openFiles.values()].some(isDraft)) event.preventDefault();
});

/**
 * Saves go one after another, since each needs the version that the one before made.
 * @param {OpenFile} file
 * @param {string} route
 * @param {string} text
 * @param {string | null} [version] To replace, if not the one that was last saved.
 */
async function saveFile(file, route, text, version) {
  while (file.saving) await file.saving;
  const request = api(route, "PUT", { text, version: version === undefined ? file.saved.version : version })
    .then((reply) => {
      file.saved = { text, version: reply.version };
    })
    .finally(() => {
      file.saving = null;
      file.showState();
    });
  file.saving = request.catch(() => {});
  await request;
}

/**
 * @param {Visit} visit
 * @param {Section} section
 * @param {string} name
 * @param {boolean} exists
 */
async function fileEditor(visit, section, name, exists) {
  const { folder, template } = kinds[section];
  const route = path`/files/${folder}/${name}`;
  const address = path`#/${section}/${name}`;
  let file = /** @type {OpenFile} */ (openFiles.get(address));
  if (!file || !isDraft(file)) {
    /** @type {Saved} */
    const saved = exists ? await api(route) : { text: "", version: null };
    file = { typed: exists ? withPlainLineEnds(saved.text) : template, saved, saving: null, showState: () => {} };
  }
  // A later visit may have the record by now.
  if (visit.signal.aborted) return null;
  openFiles.set(address, file);
  const state = h("span", { class: "muted", role: "status" });
  const feedback = h("div", "feedback");

  const text = new NumberedText(`Text of ${name}`, file.typed, () => {
    file.typed = text.input.value;
    file.showState();
  });
  const asTyped = () => (file.saved.text.includes("\r\n") ? file.typed.replaceAll("\n", "\r\n") : file.typed);
  const reopen = () => {
    openFiles.delete(address);
    visit.redraw();
  };

  const showProblems = (/** @type {Problem[]} */ problems) => {
    const lines = problems.flatMap(({ line }) => line ?? []);
    const items = problems.map(({ line, message }) =>
      h("li", "", line && h("button", { class: "quiet", onclick: () => text.goTo(line) }, `Line ${line}`), message),
    );
    fill(feedback, notice("bad", h("strong", "", "Not saved, since it would not run"), h("ul", "problems", items)));
    text.mark(lines);
    if (lines.length > 0) text.goTo(lines[0]);
  };
  const showConflict = (/** @type {ApiError} */ error) => {
    const overwrite = async () => {
      const onDisk = await api(route).catch((failure) =>
        failure.status === 404 ? { version: null } : Promise.reject(failure),
      );
      await save(onDisk.version);
    };
    const choices = [
      actionButton("Replace it with my text", feedback, overwrite),
      h("button", { onclick: reopen }, "Discard my text"),
    ];
    fill(feedback, notice("warn", h("div", "spread", `Not saved. ${error.message}`, h("div", "row", choices))));
  };
  const save = async (/** @type {string | null | undefined} */ version = undefined) => {
    text.mark([]);
    try {
      await saveFile(file, route, asTyped(), version);
    } catch (error) {
      if (!(error instanceof ApiError) || (error.status !== 409 && error.problems.length === 0)) throw error;
      if (error.status === 409) showConflict(error);
      else showProblems(error.problems);
    }
  };
  const remove = async () => {
    await file.saving;
    const { saved } = file;
    if (!confirm(saved.version ? `Delete ${folder}/${name}?` : `Discard ${name}?`)) return;
    if (saved.version) await api(route + path`?version=${saved.version}`, "DELETE");
    openFiles.delete(address);
    if (visit.signal.aborted) return;
    history.replaceState(null, "", `#/${section}`);
    visit.redraw();
  };
  const evaluate = async () => {
    const { id } = await api("/runs", "POST", { guides: { [name]: asTyped() } });
    location.hash = path`#/runs/${id}`;
  };

  const saveButton = actionButton("Save", feedback, () => save(), "primary");
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    saveButton.click();
  };
  const removeButton = actionButton("", feedback, remove, "quiet");
  file.showState = () => {
    const { version } = file.saved;
    fill(state, isDraft(file) ? "Unsaved changes" : version ? "Saved" : "New file");
    fill(removeButton, version ? "Delete" : "Discard");
  };
  file.showState();
  const actions = h(
    "div",
    "actions",
    removeButton,
    section === "guides" && actionButton("Evaluate change", feedback, evaluate),
    saveButton,
  );
  return h(
    "section",
    { class: "card", onkeydown },
    h("div", "title", h("h2", "", `${folder}/${name}`), state, actions),
    feedback,
    text.element,
  );
}

/** @param {Visit} visit */
async function autorunSwitch(visit) {
  /** @type {Config} */
  const config = await api("/config");
  const status = h("span", { class: "muted", role: "status" });
  const feedback = h("div", "feedback");
  const show = (/** @type {Availability["autorun"]} */ { pending, seconds_to_wait, failure }) => {
    const idle = `Reruns when a guide is saved, at most every ${duration(config.autorun_interval)}`;
    const message = pending
      ? `Next run in ${duration(Math.ceil(seconds_to_wait))}`
      : failure
        ? `It could not start: ${failure}`
        : idle;
    if (status.textContent !== message) fill(status, message);
  };
  const onchange = async () => {
    fill(feedback);
    await api("/config", "PUT", { autorun: box.checked }).catch((error) => {
      box.checked = !box.checked;
      fill(feedback, errorNotice(error));
    });
  };
  const box = h("input", { type: "checkbox", role: "switch", checked: config.autorun, onchange });
  show(visit.server.autorun);
  poll(visit.signal, async () => show((await api("/availability")).autorun));
  return h("div", "actions", feedback, status, h("label", "check", box, "Autorun"));
}

/** @param {Section} section */
function newFileForm(section) {
  const { noun, extension, named } = kinds[section];
  const input = h("input", {
    required: true,
    maxlength: 110,
    pattern: "[^.\\/\\\\][^\\/\\\\]*",
    placeholder: `New ${noun}`,
    "aria-label": `Name of a new ${noun}`,
    title: "A name without slashes",
  });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const name = input.value.trim();
    if (name) location.hash = path`#/${section}/${named.test(name) ? name : name + extension}?new=1`;
  };
  return h("form", { class: "new-file", onsubmit }, input, h("button", "", "Add"));
}

/**
 * @param {Visit} visit
 * @param {Section} section
 * @param {string} [wanted]
 */
export async function editorView(visit, section, wanted) {
  const { title, noun, folder } = kinds[section];
  /** @type {string[]} */
  const onDisk = (await api("/files"))[folder];
  const prefix = `#/${section}/`;
  const drafted = [...openFiles]
    .filter(([key, file]) => key.startsWith(prefix) && isDraft(file))
    .map(([key]) => decodeURIComponent(key.slice(prefix.length)));
  const isNew = wanted && currentPlace().state.has("new");
  const names = [...new Set([...onDisk, ...drafted, ...(isNew ? [wanted] : [])])];
  const name = wanted || names[0];
  const links = names.map((one) =>
    h(
      "a",
      { href: path`#/${section}/${one}`, "aria-current": one === name && "page" },
      one,
      one !== name && drafted.includes(one) && h("span", "muted", " · unsaved"),
    ),
  );
  const none = empty(
    name ? `There is no ${noun} ${name}` : `No ${noun}s yet`,
    `Give a new ${noun} a name to start writing it.`,
  );
  const [editor, autorun] = await Promise.all([
    names.includes(name)
      ? fileEditor(visit, section, name, onDisk.includes(name)).catch(errorNotice)
      : h("section", "card", none),
    section === "guides" && autorunSwitch(visit).catch((error) => notice("warn", asSentence(error.message))),
  ]);
  return [
    h("div", "title", h("h1", "", title), autorun),
    h(
      "div",
      "workbench",
      h("aside", "stacked", h("nav", { class: "files", "aria-label": title }, links), newFileForm(section)),
      editor,
    ),
  ];
}
