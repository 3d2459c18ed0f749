// The frame of the page: navigation, and which view an address shows.

import { empty, errorNotice, fill, h, load } from "../../report/web/dom.js";
import { currentPlace } from "../../report/web/place.js";
import { ApiError, api, hasToken, keepToken, session } from "./api.js";
import { compareView } from "./compare.js";
import { draftsView } from "./drafts.js";
import { evalsView } from "./evals.js";
import { filesView } from "./files.js";
import { runView } from "./run_view.js";
import { runsView } from "./runs.js";
import { signInForm, tokenMark } from "./sign_in.js";
import { author, unsavedCards } from "./unsaved.js";
import { uploadsView } from "./uploads.js";
import { Visit } from "./visit.js";

const bar = h("header", "top");
let leaving = new AbortController();

/**
 * @param {Visit | null} visit
 * @param {string} section
 */
function drawBar(visit, section) {
  const link = (/** @type {string} */ name, /** @type {string} */ label) =>
    h("a", { href: `#/${name}`, "aria-current": section === name && "page" }, label);
  const signOut = () => {
    keepToken("");
    draw();
  };
  fill(
    bar,
    h("a", { class: "brand", href: "#/" }, h("img", { src: "/serve/web/icon.svg", alt: "" }), "datacharter"),
    visit && [
      h(
        "nav",
        "",
        link("", "Evals"),
        link("runs", "Runs"),
        visit.server.editing && [link("guides", "Guides"), link("suites", "Suites"), link("drafts", "Drafts")],
        visit.mayUpload && link("uploads", "Uploads"),
      ),
      h("span", "muted who", `${visit.server.workspace} · ${visit.server.scope}`),
      h("button", { class: "quiet", onclick: signOut }, "Sign out"),
    ],
  );
}

/**
 * @param {Visit} visit
 * @param {string[]} parts
 * @returns {Child | Promise<Child>}
 */
function viewAt(visit, [section, first, verb, second]) {
  if (section === "") return evalsView(visit);
  if (section === "runs" && verb === "compare" && second) return compareView(visit, first, second);
  if (section === "runs") return first ? runView(visit, first) : runsView(visit);
  if (section === "guides" || section === "suites") return filesView(visit, section, first);
  if (section === "drafts") return draftsView(visit, first);
  if (section === "uploads") return uploadsView(visit);
  return empty("There is no such page", h("a", { href: "#/" }, "Go to Evals"));
}

/** @param {AbortSignal} signal */
async function content(signal) {
  if (!hasToken()) {
    author.isAway = true;
    drawBar(null, "");
    return [signInForm(draw), unsavedCards()];
  }
  try {
    const [, section = "", ...rest] = currentPlace().path.split("/").map(decodeURIComponent);
    /** @type {Availability} */
    const server = await api("/availability");
    if (signal.aborted) return null;
    if (server.scope === "admin") author.isAway = false;
    session.addEventListener("refusal", draw, { signal });
    document.title = [rest[0] || section, server.workspace, "datacharter"].filter(Boolean).join(" · ");
    const visit = new Visit(server, signal, draw);
    drawBar(visit, section);
    return [visit.staleNotice, await viewAt(visit, [section, ...rest])];
  } catch (error) {
    if (signal.aborted) return null;
    leaving.abort();
    if (!(error instanceof ApiError) || error.status !== 401)
      return [errorNotice(error, h("button", { onclick: draw }, "Try again")), unsavedCards()];
    drawBar(null, "");
    return [signInForm(draw), unsavedCards()];
  }
}

function draw() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const main = h("main", { tabindex: -1 });
  const hadView = document.querySelector("main") !== null;
  fill(document.body, bar, main);
  if (hadView) main.focus({ preventScroll: true });
  load(main, () => content(signal));
}

/** @param {string} before The view that the tab showed, to which a link with a token comes back. */
function arrive(before) {
  if (location.hash.startsWith(tokenMark)) {
    keepToken(location.hash.slice(tokenMark.length));
    history.replaceState(null, "", before || "#/");
  }
  draw();
}

addEventListener("hashchange", ({ oldURL }) => arrive(new URL(oldURL).hash));
session.addEventListener("change", draw);
drawBar(null, "");
arrive("");
