// A data agent as a promptfoo provider: the model may query the orders until it answers.
import { DuckDBInstance } from "@duckdb/node-api";

/** @typedef {{ id: string, function: { arguments: string } }} ToolCall */
/** @typedef {{ role: string, content: string | null, tool_calls?: ToolCall[], tool_call_id?: string }} Message */

const MOST_TURNS = 8;
const TOOLS = [
  {
    type: "function",
    function: {
      name: "query",
      description: "Runs SQL, and gives the rows.",
      parameters: { type: "object", properties: { sql: { type: "string" } }, required: ["sql"] },
    },
  },
];

// Not awaited here, so that the table loads while promptfoo starts and the model is first asked.
const loaded = DuckDBInstance.create().then(async (database) => {
  const connection = await database.connect();
  await connection.run("CREATE TABLE orders AS FROM 'orders.csv'");
  connection.closeSync();
  return database;
});

/**
 * @param {string} sql
 * @returns {Promise<string>}
 */
async function query(sql) {
  const connection = await (await loaded).connect();
  try {
    return (await connection.runAndReadAll(sql)).getRows().join("\n");
  } finally {
    connection.closeSync();
  }
}

/**
 * Retries a refused call here, since promptfoo's own retry would start the whole trial again.
 * @param {Message[]} messages
 * @returns {Promise<Message>}
 */
async function complete(messages) {
  for (;;) {
    const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
      method: "POST",
      headers: { "Content-Type": "application/json", Authorization: `Bearer ${process.env.OPENAI_API_KEY}` },
      body: JSON.stringify({ model: "bench", messages, tools: TOOLS }),
    });
    const body = await response.text();
    if (response.ok) return JSON.parse(body).choices[0].message;
    if (response.status !== 429) throw new Error(`${response.status}: ${body}`);
    await new Promise((resolve) => setTimeout(resolve, 1000 * Number(response.headers.get("Retry-After") ?? 1)));
  }
}

export default class DataAgent {
  id() {
    return "data-agent";
  }

  /**
   * @param {string} question
   * @returns {Promise<{ output: string | null } | { error: string }>}
   */
  async callApi(question) {
    /** @type {Message[]} */
    const messages = [
      { role: "system", content: "Answer from the table orders." },
      { role: "user", content: question },
    ];
    for (let turn = 0; turn < MOST_TURNS; turn++) {
      const reply = await complete(messages);
      if (!reply.tool_calls?.length) return { output: reply.content };
      messages.push(reply);
      for (const call of reply.tool_calls) {
        const content = await query(JSON.parse(call.function.arguments).sql);
        messages.push({ role: "tool", tool_call_id: call.id, content });
      }
    }
    return { error: `no answer in ${MOST_TURNS} turns` };
  }
}
