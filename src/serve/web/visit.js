// One stay at a view, during which it shows the present state or says how old it is.

import { h, notice, refill } from "../../report/web/dom.js";
import { api, pause } from "./api.js";

const secondsBetweenLooks = 2;
const secondsOfPatience = 10;

export class Visit {
  /** @type {(() => unknown)[]} */
  #looks = [];
  /** @type {Promise<void>} */
  #round = Promise.resolve();
  #lastFresh = new Date();
  staleNotice = h("div", "feedback stale");

  /**
   * @param {Availability} server
   * @param {AbortSignal} signal Aborted when the user leaves the view.
   * @param {() => void} redraw
   */
  constructor(server, signal, redraw) {
    this.server = server;
    this.signal = signal;
    this.redraw = redraw;
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh(), { signal });
    this.#poll();
  }

  get seesEvidence() {
    return this.server.scope === "query" || this.server.scope === "admin";
  }

  get mayUpload() {
    return this.server.scope === "write" || this.server.scope === "admin";
  }

  /**
   * Has `look` called every few seconds while the view is on screen, each time with `server` up to date.
   * @param {() => unknown} look
   */
  keepFresh(look) {
    this.#looks.push(look);
  }

  /**
   * As `keepFresh`, with a first look at once.
   * @param {() => unknown} look
   */
  show(look) {
    this.keepFresh(look);
    const first = this.#attempt([look]);
    this.#round = Promise.all([this.#round, first]).then(() => {});
  }

  /** Looks now. One round follows another, so that an old reply never overwrites a newer one. */
  refresh() {
    this.#round = this.#round.then(async () => {
      const started = new Date();
      const askServer = async () => {
        this.server = await api("/availability");
      };
      if (this.signal.aborted || !(await this.#attempt([askServer])) || !(await this.#attempt(this.#looks))) return;
      this.#lastFresh = started;
      this.#warn("");
    });
    return this.#round;
  }

  async #poll() {
    for (await pause(secondsBetweenLooks); !this.signal.aborted; await pause(secondsBetweenLooks)) {
      if (!document.hidden) await this.refresh();
    }
  }

  /**
   * @param {(() => unknown)[]} looks
   * @returns {Promise<boolean>} Whether all succeeded.
   */
  async #attempt(looks) {
    const timer = setTimeout(() => this.#warn("The server is slow to reply."), secondsOfPatience * 1000);
    const outcomes = await Promise.allSettled(looks.map(async (look) => look()));
    clearTimeout(timer);
    const failed = outcomes.find((outcome) => outcome.status === "rejected");
    if (failed) this.#warn(failed.reason.message);
    return !failed;
  }

  /** @param {string} trouble Empty when there is none. */
  #warn(trouble) {
    const age = `This page shows how things stood at ${this.#lastFresh.toLocaleString()}.`;
    refill(this.staleNotice, trouble, () => trouble && notice("bad", h("strong", "", age), ` ${trouble}`));
  }
}
