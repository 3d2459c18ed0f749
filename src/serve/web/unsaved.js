// The text of the files that this tab has open. It outlives a visit to the editor, a slow save and the server itself.

import { card, fill, h, notice } from "../../report/web/dom.js";
import { countOf } from "../../report/web/format.js";
import { api, path } from "./api.js";

/** @typedef {{text: string, version: string | null}} Saved A new file has no version. */

/** @param {string} text As a text area would hold it. */
const withPlainLineEnds = (text) => text.replace(/\r\n?/g, "\n");

/**
 * By FOLDER/NAME. Every visit to a file shares one record.
 * @type {Map<string, OpenFile>}
 */
export const openFiles = new Map();

export class OpenFile {
  typed = "";
  /** @type {Saved} What it was typed over. */
  saved = { text: "", version: null };
  /** @type {Promise<unknown> | null} The save in flight. */
  saving = null;
  /** @type {{run: string, typed: string} | null} The last run that tried its text as a proposal. */
  evaluated = null;
  /** Set by the editor that opened it last. */
  showState = () => {};

  /**
   * @param {string} folder
   * @param {string} name
   */
  constructor(folder, name) {
    this.folder = folder;
    this.name = name;
    this.shown = `${folder}/${name}`;
    this.route = path`/files/${folder}/${name}`;
  }

  get isUnsaved() {
    return this.saving !== null || this.typed !== withPlainLineEnds(this.saved.text);
  }

  /** With the line ends that the file had. */
  get text() {
    return this.saved.text.includes("\r\n") ? this.typed.replaceAll("\n", "\r\n") : this.typed;
  }

  /** @param {Saved} saved */
  take(saved) {
    this.saved = saved;
    this.typed = withPlainLineEnds(saved.text);
  }

  /**
   * Saves go one after another, since each needs the version that the one before made.
   * @param {string | null} [version] To replace, if not the one that was last saved.
   */
  async save(version) {
    const { text } = this;
    while (this.saving) await this.saving;
    const request = api(this.route, "PUT", { text, version: version === undefined ? this.saved.version : version })
      .then((reply) => {
        this.saved = { text, version: reply.version };
      })
      .finally(() => {
        this.saving = null;
        this.showState();
      });
    this.saving = request.catch(() => {});
    await request;
  }

  /** @returns {boolean} False if the user would rather keep the text. */
  discard() {
    if (this.isUnsaved && !confirm(`Discard your unsaved text of ${this.shown}?`)) return false;
    openFiles.delete(this.shown);
    return true;
  }
}

export const unsavedFiles = () => [...openFiles.values()].filter((file) => file.isUnsaved);

addEventListener("beforeunload", (event) => {
  if (unsavedFiles().length > 0) event.preventDefault();
});

/** From a sign-out until the server knows an admin again, whoever is at the tab may not be the text's author. */
export const author = { isAway: false };

/** For when the editor cannot be opened. */
export function unsavedCards() {
  if (author.isAway) return unsavedNote();
  return unsavedFiles().map(({ shown, typed }) => {
    const text = h("textarea", { readonly: true, "aria-label": `Unsaved text of ${shown}` }, typed);
    const copy = async () => {
      text.select();
      await navigator.clipboard.writeText(typed);
      fill(button, "Copied");
    };
    const button = h("button", { onclick: copy }, "Copy");
    const advice = h("p", "muted", "This tab keeps the text until you can save it. Copy it before you close the tab.");
    return h("div", "unsaved", card(`Unsaved text of ${shown}`, button, advice, text));
  });
}

/** For after a sign-out, when no text may stay on screen. */
function unsavedNote() {
  const count = unsavedFiles().length;
  const words = `This tab keeps the unsaved text of ${countOf(count, "file")}. Sign in as an admin to get back to it.`;
  return count > 0 && h("div", "sign-in", notice("info", words));
}
