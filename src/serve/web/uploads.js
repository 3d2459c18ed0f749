// Eval sets that people upload as zips, and that an admin checks and takes in.

import { arrange, badge, card, empty, fill, h, notice } from "../../report/web/dom.js";
import { stackedBar } from "../../report/web/figures.js";
import { countOf, moment, nameSome } from "../../report/web/format.js";
import { actionButton } from "./actions.js";
import { ApiError, api, path } from "./api.js";
import { diffLines } from "./diff.js";
import { findings, reviewBadge } from "./review.js";
import { sending, transfer } from "./transfer.js";

/** What this tab's last upload has come to. It outlives a visit, as the upload does. */
const transferStatus = h("div", "feedback");
/** The scope that it was sent with. */
let sender = "";

/** @param {number} bytes */
function sizeOf(bytes) {
  const power = Math.min(3, Math.max(1, Math.floor(Math.log2(bytes) / 10)));
  return `${Number((bytes / 1024 ** power).toFixed(1)) || 0.1} ${["KB", "MB", "GB"][power - 1]}`;
}

/** @param {Upload} upload */
function progressOf({ name, received, parts }) {
  const bar = stackedBar([
    ["accent", received.length],
    ["skipped", parts - received.length],
  ]);
  const attributes = { "aria-label": `Parts of ${name}`, "aria-valuenow": received.length, "aria-valuemax": parts };
  return h(
    "div",
    { role: "progressbar", ...attributes },
    bar,
    h("span", "muted", `The server has ${received.length} of ${countOf(parts, "part")} of ${name}.`),
  );
}

/** @param {Visit} visit */
function uploadForm(visit) {
  const input = h("input", { type: "file", accept: ".zip", required: true, "aria-label": "Zip of an eval set" });
  const start = async () => {
    const file = input.files?.[0];
    if (!input.reportValidity() || !file) return;
    sender = visit.server.scope;
    try {
      await transfer(file, sender, (upload) => fill(transferStatus, progressOf(upload)));
      fill(transferStatus, notice("info", `${file.name} has arrived. No suite changes until an admin takes it in.`));
      input.value = "";
    } catch (error) {
      const stop = `The upload of ${file.name} stopped at ${new Date().toLocaleString()}.`;
      fill(transferStatus, notice("bad", h("strong", "", stop), ` ${/** @type {Error} */ (error).message}`));
    }
    await visit.refresh();
  };
  const advice =
    "Choose a zip of up to 8 GB, with its suites in a folder named evals. Only suites can be taken in. " +
    "If an upload breaks off, upload the same file again, and only the missing parts are sent.";
  const controls = h("div", "row", input, actionButton("Upload", transferStatus, start, "primary"));
  return card("Upload an eval set", null, h("p", "muted", advice), controls, transferStatus);
}

/**
 * @param {Visit} visit
 * @param {Upload} upload
 * @param {UploadedSuite} suite
 */
function checkedSuite({ server }, { upload_id }, suite) {
  const { name, text, cases, errors, on_disk } = suite;
  const feedback = h("div", "feedback");
  const choice = h("span", "row");
  const difference = h("div", "feedback");
  const showTaken = () => {
    fill(difference);
    fill(choice, h("a", { href: path`#/suites/${name}` }, "In the workspace"));
  };
  /** @param {OnDisk | null} onDisk Only this version can be replaced. */
  const offer = (onDisk) => {
    if (onDisk?.text === text) return showTaken();
    if (!server.editing || errors.length > 0) return;
    const accept = async () => {
      try {
        await api(path`/uploads/${upload_id}/accept`, "POST", { name, version: onDisk?.version });
        showTaken();
      } catch (error) {
        if (!(error instanceof ApiError) || error.details.on_disk === undefined) throw error;
        offer(error.details.on_disk);
        throw new Error(`Nothing was saved, since evals/${name} changed on disk after the check. Look again.`);
      }
    };
    fill(choice, actionButton(onDisk ? "Replace the suite" : "Take in", feedback, accept));
    fill(difference, onDisk && [`This would replace evals/${name}, and change these lines.`, diffLines(onDisk.diff)]);
  };
  offer(on_disk);
  const heading = h("span", "row", h("code", "", name), h("span", "muted", countOf(cases, "case")), reviewBadge(suite));
  const whole = h("details", "", h("summary", "muted", "Read the suite"), h("pre", "", text));
  return h("li", "step", h("div", "spread", heading, choice), findings(suite), difference, whole, feedback);
}

/**
 * @param {Visit} visit
 * @param {Upload} upload
 */
function uploadCard(visit, upload) {
  const { upload_id, name, status, size, owner, started, expires, suites, other_files, other_file_count } = upload;
  const isOpen = status === "open";
  const feedback = h("div", "feedback");
  const body = h("div", "stacked", isOpen ? progressOf(upload) : h("p", "", `Suites: ${nameSome(suites)}`));
  const remove = async () => {
    if (!confirm(isOpen ? `Abort the upload of ${name}?` : `Delete ${name}? Suites that were taken in stay.`)) return;
    await api("/upload/abort", "POST", { upload_id });
    await visit.refresh();
  };
  const check = async () => {
    fill(body);
    /** @type {{suites: UploadedSuite[]}} */
    const checked = await api(path`/uploads/${upload_id}/check`, "POST");
    const items = checked.suites.map((suite) => checkedSuite(visit, upload, suite));
    fill(
      body,
      h("span", "muted", `Checked against this workspace's data at ${new Date().toLocaleString()}.`),
      !visit.server.editing && notice("info", "To take suites in, serve this workspace on a loopback address."),
      h("ul", "reviewed", items),
    );
  };
  const actions = h(
    "div",
    "row",
    badge(status),
    actionButton(isOpen ? "Abort" : "Delete", feedback, remove, "quiet"),
    !isOpen && visit.server.scope === "admin" && actionButton("Check", feedback, check),
  );
  const facts = `${sizeOf(size)} · begun with the ${owner} token on ${moment(started)} · expires on ${moment(expires)}`;
  const others = `${countOf(other_file_count, "other file")} will not be used: ${nameSome(other_files, other_file_count)}`;
  return card(name, actions, h("p", "muted", facts), feedback, body, other_file_count > 0 && h("p", "muted", others));
}

/** @param {Visit} visit */
export async function uploadsView(visit) {
  if (!visit.mayUpload)
    return h("section", "card", empty("This is for uploaders", "Sign in with a write token or an admin token."));
  const list = h("div", "stacked");
  /** @type {Map<string, Element>} By all that they show, so that a check's findings stay on screen. */
  let cards = new Map();
  const look = async () => {
    /** @type {{uploads: Upload[]}} */
    const { uploads } = await api("/uploads");
    const before = cards;
    cards = new Map();
    for (const upload of uploads) {
      const state = JSON.stringify(upload);
      cards.set(state, before.get(state) ?? uploadCard(visit, upload));
    }
    arrange(list, [...cards.values()]);
  };
  const isNews = sending.size > 0 || transferStatus.querySelector("[role=alert]");
  if (!isNews || sender !== visit.server.scope) fill(transferStatus);
  await look();
  visit.keepFresh(look);
  return [h("h1", "", "Uploads"), uploadForm(visit), list];
}
