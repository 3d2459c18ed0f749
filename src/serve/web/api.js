// Calls to the server, with the token.

import { errorNotice, fill, h } from "../../report/web/dom.js";

const tokenKey = "datacharter-token";

/** @param {string} token Empty to sign out. */
export function keepToken(token) {
  if (token) localStorage.setItem(tokenKey, token);
  else localStorage.removeItem(tokenKey);
}

export function hasToken() {
  return localStorage.getItem(tokenKey) !== null;
}

export class ApiError extends Error {
  /**
   * @param {number} status 0 when no reply came.
   * @param {string} message
   * @param {Problem[]} problems
   */
  constructor(status, message, problems = []) {
    super(asSentence(message));
    this.status = status;
    this.problems = problems;
  }
}

/**
 * The server's messages start in lower case, as a terminal's do. One that starts with a name is left alone.
 * @param {string} message
 */
export function asSentence(message) {
  return message.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());
}

/**
 * A template tag that makes each value one part of a path.
 * @param {TemplateStringsArray} fixed
 * @param {(string | number)[]} values
 */
export function path(fixed, ...values) {
  return String.raw({ raw: fixed }, ...values.map(encodeURIComponent));
}

/**
 * @param {string} route
 * @param {RequestInit} options
 */
async function send(route, options = {}) {
  const headers = { Authorization: `Bearer ${localStorage.getItem(tokenKey)}`, "Content-Type": "application/json" };
  const response = await fetch(`/api/evals${route}`, { ...options, headers }).catch(() => {
    throw new ApiError(0, "The server cannot be reached. Is `datacharter serve` still running?");
  });
  if (response.ok) return response;
  const { error, problems } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, error ?? `The server replied ${response.status}.`, problems);
}

/**
 * @param {string} route
 * @param {string} method
 * @param {object} [body]
 */
export async function api(route, method = "GET", body = undefined) {
  return (await send(route, { method, body: body && JSON.stringify(body) })).json();
}

/**
 * @param {string} route
 * @param {string} name
 */
export async function download(route, name) {
  const href = URL.createObjectURL(await (await send(route)).blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Server-sent events, read by hand since EventSource cannot send a token.
 * @param {string} route
 * @param {AbortSignal} signal
 */
export async function* events(route, signal) {
  const { body } = await send(route, { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
    const frames = (unfinished + piece.value).split("\n\n");
    unfinished = frames.pop() ?? "";
    for (const frame of frames) {
      const field = (/** @type {string} */ name) =>
        frame
          .split("\n")
          .find((line) => line.startsWith(`${name}: `))
          ?.slice(name.length + 2);
      const data = field("data");
      if (data) yield { id: field("id"), name: field("event"), data: JSON.parse(data) };
    }
  }
}

/** A browser opens six connections to a host for all its tabs. Were they all streams, Save and Cancel would hang. */
const mostStreams = 3;
let streamsInTab = 0;

/**
 * Runs `stream` if a connection can be spared, and aborts it when the tab goes out of sight.
 * @param {AbortSignal} signal
 * @param {(until: AbortSignal) => Promise<void>} stream
 */
export async function withSpareConnection(signal, stream) {
  // An insecure origin has no locks to count with, so there only the tab with the focus streams.
  const { locks } = /** @type {Partial<Navigator>} */ (navigator);
  if (streamsInTab >= mostStreams || (!locks && !document.hasFocus())) return;
  const over = new AbortController();
  document.addEventListener("visibilitychange", () => over.abort(), { signal: over.signal });
  if (!locks) addEventListener("blur", () => over.abort(), { signal: over.signal });
  const run = () => stream(AbortSignal.any([signal, over.signal])).then(() => true);
  streamsInTab++;
  try {
    if (!locks) await run();
    for (let seat = 0; locks && seat < mostStreams; seat++) {
      if (await locks.request(`stream-${seat}`, { ifAvailable: true }, (lock) => lock && run())) break;
    }
  } catch {
    // Locks are refused where site data is blocked. The caller polls instead.
  } finally {
    streamsInTab--;
    over.abort();
  }
}

/** @param {number} seconds */
export function pause(seconds) {
  return new Promise((resolve) => setTimeout(resolve, seconds * 1000));
}

/**
 * Calls `look` every few seconds while the view is on screen. A failed look is simply made again.
 * @param {AbortSignal} signal
 * @param {() => Promise<unknown>} look
 */
export async function poll(signal, look) {
  for (await pause(2); !signal.aborted; await pause(2)) {
    if (!document.hidden) await look().catch(() => {});
  }
}

/**
 * A button that takes one press at a time, and shows in `feedback` why its work failed.
 * @param {string} label
 * @param {HTMLElement} feedback
 * @param {() => Promise<unknown>} work
 * @param {string} [kind]
 */
export function actionButton(label, feedback, work, kind) {
  const onclick = async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    fill(feedback);
    await work().catch((error) => fill(feedback, errorNotice(error)));
    button.ariaBusy = null;
  };
  const button = h("button", { type: "button", class: kind, onclick }, label);
  return button;
}
