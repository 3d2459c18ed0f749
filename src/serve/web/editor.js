// The editor of one guide or suite.

import { errorNotice, fill, h, notice } from "../../report/web/dom.js";
import { actionButton, runButton } from "./actions.js";
import { ApiError, api, path } from "./api.js";
import { diffLines } from "./diff.js";
import { NumberedText } from "./text_area.js";
import { openFiles } from "./unsaved.js";

/** @typedef {import("./unsaved.js").OpenFile} OpenFile */

/**
 * Runs guides that are not adopted against those that are, and goes to the run.
 * @param {Visit} visit
 * @param {object} order
 * @returns {Promise<string | null>} The run's id, unless the user thought better of it.
 */
export async function startProposal({ server }, order) {
  const warning =
    "This server replays a recording, which has replies only for the guides that it was made with. With other text, " +
    "every case will end in an error. Run it anyway?";
  if (server.agent === "recording" && !confirm(warning)) return null;
  const { id } = await api("/runs", "POST", order);
  location.hash = path`#/runs/${id}`;
  return id;
}

export class Editor {
  #visit;
  #file;
  #text;
  #onDelete;
  #state = h("span", { class: "muted", role: "status" });
  #feedback = h("div", "feedback");
  #onDisk = h("div", "feedback");
  #removeButton = actionButton("", this.#feedback, () => this.#remove(), "quiet");

  /**
   * @param {Visit} visit
   * @param {OpenFile} file
   * @param {() => void} onDelete
   */
  constructor(visit, file, onDelete) {
    this.#visit = visit;
    this.#file = file;
    this.#onDelete = onDelete;
    this.#text = new NumberedText(`Text of ${file.name}`, file.typed, () => {
      file.typed = this.#text.input.value;
      file.showState();
    });
    file.showState = () => this.#showState();
    file.showState();
    visit.keepFresh(() => this.#followDisk());
    addEventListener("keydown", (event) => this.#saveOnShortcut(event), { signal: visit.signal });
    const actions = h(
      "div",
      "actions",
      this.#removeButton,
      file.folder === "guides" && runButton("Evaluate change", this.#feedback, () => this.#evaluate()),
      actionButton("Save", this.#feedback, () => this.#save(), "primary"),
    );
    const title = h("div", "title", h("h2", "", file.shown), this.#state, actions);
    this.element = h("section", "card", title, this.#onDisk, this.#feedback, this.#text.element);
  }

  #showState() {
    const { isUnsaved, saved } = this.#file;
    fill(this.#state, isUnsaved ? "Unsaved changes" : saved.version ? "Saved" : "New file");
    fill(this.#removeButton, saved.version ? "Delete" : "Discard");
  }

  /** Takes a change on disk if nothing would be lost, and otherwise tells of it. */
  async #followDisk() {
    const file = this.#file;
    const { saved } = file;
    if (!saved.version || file.saving) return;
    const now = await api(file.route).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
    if (file.saving || file.saved !== saved || now?.version === saved.version || this.#visit.signal.aborted) return;
    let news = "This file has changed on disk. Save will show how, before anything is replaced.";
    if (!now) {
      news = "This file has been deleted on disk. Save puts this text back.";
      file.saved = { text: "", version: null };
    } else if (!file.isUnsaved) {
      news = `This file changed on disk, and was read again at ${new Date().toLocaleTimeString()}.`;
      file.take(now);
      this.#text.replace(file.typed);
    }
    file.showState();
    if (!this.#feedback.querySelector(".conflict") && this.#onDisk.textContent !== news)
      fill(this.#onDisk, notice("info", news));
  }

  /** @param {KeyboardEvent} event */
  #saveOnShortcut(event) {
    if (event.key?.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (event.repeat) return;
    fill(this.#feedback);
    this.#save().catch((error) => fill(this.#feedback, errorNotice(error)));
  }

  /** @param {string | null} [version] */
  async #save(version) {
    this.#text.mark([]);
    fill(this.#onDisk);
    try {
      await this.#file.save(version);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const { problems, on_disk } = error.details;
      if (problems) this.#showProblems(problems);
      else if (on_disk !== undefined) this.#showConflict(error.message, on_disk);
      else throw error;
    }
  }

  /** @param {Problem[]} problems */
  #showProblems(problems) {
    const lines = problems.flatMap(({ line }) => line ?? []);
    const linkTo = (/** @type {number} */ line) =>
      h("button", { class: "quiet", onclick: () => this.#text.goTo(line) }, `Line ${line}`);
    const items = problems.map(({ line, message }) => h("li", "", line && linkTo(line), message));
    fill(
      this.#feedback,
      notice("bad", h("strong", "", "Not saved, since it would not run"), h("ul", "problems", items)),
    );
    this.#text.mark(lines);
    if (lines.length > 0) this.#text.goTo(lines[0]);
  }

  /**
   * Only the version that is shown here can be replaced, so a later change is refused again.
   * @param {string} message
   * @param {OnDisk | null} onDisk
   */
  #showConflict(message, onDisk) {
    const choices = [
      actionButton("Replace it with my text", this.#feedback, () => this.#save(onDisk?.version ?? null)),
      h("button", { onclick: () => this.#file.discard() && this.#visit.redraw() }, "Discard my text"),
    ];
    const versions = onDisk && [
      h("p", "muted", "Replacing it would remove the lines marked - and add those marked +."),
      diffLines(onDisk.diff),
      h("details", "", h("summary", "", "The whole file, as it is on disk"), h("pre", "", onDisk.text)),
    ];
    const heading = h("div", "spread", h("strong", "", `Not saved. ${message}`), h("div", "row", choices));
    fill(this.#feedback, notice("warn", h("div", "step conflict", heading, versions)));
  }

  async #remove() {
    const file = this.#file;
    await file.saving;
    const { version } = file.saved;
    if (!confirm(version ? `Delete ${file.shown}?` : `Discard ${file.name}?`)) return;
    if (version) await api(file.route + path`?version=${version}`, "DELETE");
    openFiles.delete(file.shown);
    if (!this.#visit.signal.aborted) this.#onDelete();
  }

  async #evaluate() {
    const { name, text, typed } = this.#file;
    const run = await startProposal(this.#visit, { guides: { [name]: text } });
    if (run) this.#file.evaluated = { run, typed };
  }
}
