// Calls to the server, with the token.

import { h } from "../../report/web/dom.js";
import { asSentence } from "../../report/web/format.js";

const tokenKey = "datacharter-token";

/** Tells of a "change" of token in another tab, and of a "refusal" of the token by the server. */
export const session = new EventTarget();

addEventListener("storage", ({ key }) => {
  if (key === tokenKey || key === null) session.dispatchEvent(new Event("change"));
});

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
   * @param {{problems?: Problem[], on_disk?: OnDisk | null}} details The rest of the reply.
   */
  constructor(status, message, details = {}) {
    super(asSentence(message));
    this.status = status;
    this.details = details;
  }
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
export async function send(route, options = {}) {
  const headers = { Authorization: `Bearer ${localStorage.getItem(tokenKey)}`, "Content-Type": "application/json" };
  const response = await fetch(`/api/evals${route}`, { ...options, headers }).catch(() => {
    throw new ApiError(0, "The server cannot be reached. Is `datacharter serve` still running?");
  });
  if (response.ok) return response;
  if (response.status === 401) session.dispatchEvent(new Event("refusal"));
  const { error, ...details } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, error ?? `The server replied ${response.status}.`, details);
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

/** @param {number} seconds */
export function pause(seconds) {
  return new Promise((resolve) => setTimeout(resolve, seconds * 1000));
}
