// A scripted model, the real binary and a real browser, for the page's tests.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { chromium } from "playwright-core";

export const binary = resolve(process.env.DATACHARTER ?? "build/datacharter");

/** A chat endpoint on loopback. `play` takes the messages and gives `{sql}` or `{text}`. */
export async function startModel(play) {
  const server = createServer(async (request, response) => {
    const { sql, text } = await play((await json(request)).messages);
    const call = { id: "call", type: "function", function: { name: "query", arguments: JSON.stringify({ sql }) } };
    const message = { role: "assistant", content: text ?? null, tool_calls: sql && [call] };
    const usage = { prompt_tokens: 100, completion_tokens: 10 };
    response.setHeader("Content-Type", "application/json");
    response.end(JSON.stringify({ choices: [{ message, finish_reason: sql ? "tool_calls" : "stop" }], usage }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}/v1`, stop: () => server.close().closeAllConnections() };
}

export async function startServer(workspace, environment, flags = []) {
  const child = spawn(binary, ["serve", workspace, "--port", "0", ...flags], {
    env: { PATH: process.env.PATH, ...environment },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const stop = () => {
    child.kill();
    return exited;
  };
  for await (const line of createInterface(child.stdout)) return { link: line.replace("Open ", ""), stop };
  throw new Error("the server did not start");
}

export function startBrowser() {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A page in a profile of its own. `faults` gathers its uncaught errors and what its security policy blocked. */
export async function openPage(browser, address, options = {}) {
  const page = await browser.newPage(options);
  const faults = [];
  page.setDefaultTimeout(15_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on("dialog", (dialog) => dialog.accept());
  await page.goto(address);
  return { page, faults };
}
