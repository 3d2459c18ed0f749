// The frame of the page: signing in, navigation, and which view an address shows.

import { card, empty, errorNotice, fill, h, load, notice } from "../../report/web/dom.js";
import { currentPlace } from "../../report/web/run.js";
import { ApiError, api, hasToken, keepToken } from "./api.js";
import { editorView } from "./editor.js";
import { evalsView } from "./evals.js";
import { compareView, runsView, runView } from "./runs.js";

const bar = h("header", "top");
let leaving = new AbortController();

/**
 * @param {Availability | null} server
 * @param {string} section
 */
function drawBar(server, section) {
  const link = (/** @type {string} */ name, /** @type {string} */ label) =>
    h("a", { href: `#/${name}`, "aria-current": section === name && "page" }, label);
  const signOut = () => {
    keepToken("");
    draw();
  };
  fill(
    bar,
    h("a", { class: "brand", href: "#/" }, h("img", { src: "/serve/web/icon.svg", alt: "" }), "datacharter"),
    server && [
      h(
        "nav",
        "",
        link("", "Evals"),
        link("runs", "Runs"),
        server.editing && [link("guides", "Guides"), link("suites", "Suites")],
      ),
      h("span", "muted who", `${server.workspace} · ${server.scope}`),
      h("button", { class: "quiet", onclick: signOut }, "Sign out"),
    ],
  );
}

function signIn() {
  const token = h("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*", autocomplete: "off" });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    keepToken(token.value.trim());
    draw();
  };
  return h(
    "form",
    { class: "sign-in", onsubmit },
    card(
      "Sign in",
      null,
      h("p", "muted", "Open the link that ", h("code", "", "datacharter serve"), " printed, or paste a token."),
      hasToken() && notice("warn", "The server does not know that token. It may have been restarted."),
      h("label", "field", h("span", "label", "Token"), token),
      h("button", "primary", "Sign in"),
    ),
  );
}

/**
 * @param {Visit} visit
 * @param {string[]} parts
 * @returns {Child | Promise<Child>}
 */
function viewAt(visit, [section, first, verb, second]) {
  if (section === "") return evalsView(visit);
  if (section === "runs" && verb === "compare" && second) return compareView(first, second);
  if (section === "runs") return first ? runView(visit, first) : runsView();
  if (section === "guides" || section === "suites") return editorView(visit, section, first);
  return empty("There is no such page", h("a", { href: "#/" }, "Go to Evals"));
}

function draw() {
  if (location.hash.startsWith("#token=")) {
    keepToken(location.hash.slice("#token=".length));
    history.replaceState(null, "", "#/");
  }
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const main = h("main", { tabindex: -1 });
  const hadView = document.querySelector("main") !== null;
  fill(document.body, bar, main);
  if (hadView) main.focus({ preventScroll: true });
  load(main, async () => {
    const [, section = "", ...rest] = currentPlace().path.split("/").map(decodeURIComponent);
    try {
      /** @type {Availability | null} */
      const server = hasToken() ? await api("/availability") : null;
      if (signal.aborted) return null;
      drawBar(server, section);
      document.title = [rest[0] || section, server?.workspace, "datacharter"].filter(Boolean).join(" · ");
      return server ? await viewAt({ server, signal, redraw: draw }, [section, ...rest]) : signIn();
    } catch (error) {
      if (!(error instanceof ApiError) || error.status !== 401)
        return [errorNotice(error), h("p", "", h("button", { onclick: draw }, "Try again"))];
      drawBar(null, section);
      return signIn();
    }
  });
}

addEventListener("hashchange", draw);
drawBar(null, "");
draw();
