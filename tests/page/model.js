// A scripted model on loopback, which can be made to stall, to err and to limit its rate.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const hostile = "</script><img src=x onerror=alert(origin)><b>bold</b>";
/** With this in a guide, the model gets revenue right. */
export const rule = "Leave out refunded orders.";

function analyst({ system, question, isFirstTurn }) {
  if (!isFirstTurn) return { text: hostile };
  if (question.includes("How many")) return { sql: "SELECT count(*) FROM orders" };
  const filter = system.includes(rule) ? "WHERE NOT refunded" : "";
  return { sql: `SELECT region, sum(amount), 12345678901234567891 AS long FROM orders ${filter} GROUP BY 1` };
}

export class Model {
  /** Given `{system, question, isFirstTurn}`, it may wait, and may give `{sql}`, `{text}` or `{status, error, headers}`. */
  interfere = () => null;
  #server = createServer((request, response) => this.#reply(request, response).catch(() => response.destroy()));

  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}/v1`;
    return this;
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  /** Keeps back the replies that `isHeld` picks, by default the final answers, until the result is called. */
  stall(isHeld = (asked) => !asked.isFirstTurn) {
    const { promise, resolve } = deferred();
    this.interfere = (asked) => isHeld(asked) && promise;
    return () => resolve(null);
  }

  async #reply(request, response) {
    const [system, question, ...rest] = (await json(request)).messages;
    const asked = { system: system.content, question: question.content, isFirstTurn: rest.length === 0 };
    const { sql, text, status, error, headers } = (await this.interfere(asked)) || analyst(asked);
    response.writeHead(status ?? 200, { "Content-Type": "application/json", ...headers });
    if (status) return response.end(JSON.stringify({ error: { message: error } }));
    const call = { id: "call", type: "function", function: { name: "query", arguments: JSON.stringify({ sql }) } };
    const message = { role: "assistant", content: text ?? null, tool_calls: sql && [call] };
    const usage = { prompt_tokens: 100, completion_tokens: 10 };
    response.end(JSON.stringify({ choices: [{ message, finish_reason: sql ? "tool_calls" : "stop" }], usage }));
  }
}

export function deferred() {
  let resolve;
  const promise = new Promise((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
