// A workspace, the real binary and a real browser, afresh for each of the page's tests.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { chromium } from "playwright-core";
import { Model } from "./model.js";

const binary = resolve(process.env.DATACHARTER ?? "build/datacharter");

export const charter = `version: 1
sources:
  orders: {type: csv, path: orders.csv}
tests:
  ids: {type: unique, relation: orders, column: id}
  regions: {type: unique, relation: orders, column: region}
`;
export const suite = `version: 1
cases:
  - id: count
    question: "How many orders are there? <b>all</b>"
    expect: [{ type: result_scalar, equals: 3 }]
  - id: revenue
    question: What did each region earn?
    expect: [{ type: result_matches, rows: [[north, 10], [south, 30]] }]
`;
const usualFiles = {
  "charter.yaml": charter,
  "orders.csv": "id,region,amount,refunded\n1,north,10,false\n2,north,20,true\n3,south,30,false\n",
  "evals/shop.yaml": suite,
  "guides/money.md": "Amounts are in dollars.\r\n",
};

let browser;
before(async () => {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
});
after(() => browser?.close());

class Tab {
  /** What the page has asked, and whether the user agrees to what it asks next. */
  questions = [];
  agrees = true;

  /** `faults` gathers its uncaught errors and what its security policy blocked. */
  constructor(page, faults) {
    this.page = page;
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
    page.on("dialog", (dialog) => {
      this.questions.push(dialog.message());
      return this.agrees ? dialog.accept() : dialog.dismiss();
    });
    this.editor = page.locator(".numbered textarea");
  }

  button = (name) => this.page.getByRole("button", { name, exact: true }).first();
  press = (name) => this.button(name).click();
  follow = (name) => this.page.getByRole("link", { name, exact: true }).first().click();
  see = (selector, hasText) => this.page.locator(selector, { hasText }).first().waitFor();
  seeNo = (selector, hasText) => this.page.locator(selector, { hasText }).first().waitFor({ state: "detached" });
  texts = (selector) => this.page.locator(selector).allTextContents();
  go = (address) => this.page.evaluate((hash) => location.assign(hash), address);

  async signIn(token) {
    await this.page.getByLabel("Link or token").fill(token);
    await this.press("Sign in");
  }
}

class Site {
  workspace = mkdtempSync(join(tmpdir(), "datacharter-page-"));
  model = new Model();
  faults = [];
  #children = [];

  path = (name) => join(this.workspace, name);
  read = (name) => readFileSync(this.path(name), "utf8");
  has = (name) => existsSync(this.path(name));
  remove = (name) => rmSync(this.path(name));
  write = (name, text) => {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text);
  };

  /** `ended` gives its exit status. */
  spawn = (args, environment = {}) => {
    const env = { PATH: process.env.PATH, OPENAI_BASE_URL: this.model.url, ...environment };
    const child = spawn(binary, args, { env, stdio: ["ignore", "pipe", "ignore"] });
    const ended = once(child, "exit").then(([status]) => status);
    this.#children.push({ child, ended });
    return { child, ended };
  };
  command = (...args) => {
    const { child, ended } = this.spawn(args);
    child.stdout.resume();
    return ended;
  };

  /** Starts a server, on the port of the one before if there was one. */
  serve = async (flags = [], environment = {}) => {
    const port = this.link ? new URL(this.link).port : "0";
    this.server = this.spawn(["serve", this.workspace, "--port", port, ...flags], environment);
    for await (const line of createInterface(this.server.child.stdout)) {
      this.link = line.replace("Open ", "");
      this.token = environment.DATACHARTER_TOKEN_ADMIN ?? new URL(this.link).hash.replace("#token=", "");
      return;
    }
    throw new Error("the server did not start");
  };
  stopServer = (signal = "SIGTERM") => {
    this.server.child.kill(signal);
    return this.server.ended;
  };

  call = async (route, method = "GET", body = undefined) => {
    const options = { method, headers: { Authorization: `Bearer ${this.token}` }, body: body && JSON.stringify(body) };
    const response = await fetch(`${new URL(this.link).origin}/api/evals${route}`, options);
    const reply = await response.json();
    assert.ok(response.ok, reply.error);
    return reply;
  };
  /** Runs to the end, and gives the run's id. */
  run = async (order = {}) => {
    const { id } = await this.call("/runs", "POST", order);
    while ((await this.call(`/runs/${id}/progress`)).status === "running") await setTimeout(50);
    return id;
  };

  /** Another tab of the same browser. */
  open = async (address = this.link) => {
    const tab = new Tab(await this.context.newPage(), this.faults);
    await tab.page.goto(address);
    return tab;
  };

  async close() {
    await this.context?.close();
    for (const { child } of this.#children) child.kill("SIGKILL");
    await Promise.all(this.#children.map(({ ended }) => ended));
    this.model.stop();
    rmSync(this.workspace, { recursive: true });
  }
}

/** A test that is given a site and a tab on its link. `setup` may have `files`, `flags` and an `environment`. */
export function pageTest(name, setup, body) {
  test(name, async () => {
    const site = new Site();
    try {
      for (const [file, text] of Object.entries({ ...usualFiles, ...setup.files })) site.write(file, text);
      await site.model.start();
      await site.serve(setup.flags, setup.environment);
      site.context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
      site.context.setDefaultTimeout(30_000);
      await body(site, await site.open());
      assert.deepEqual(site.faults, []);
    } finally {
      await site.close();
    }
  });
}
