"""The tutorial's stand-in for a model. It knows the questions in evals/ by heart, and understands nothing.

It counts cancelled orders, as a newcomer would, unless a guide has the word "void". It needs no key and no package.
"""

import json
import os
import sys
import urllib.request
from pathlib import Path

QUERIES = {
    "How many countries are our customers in?": "SELECT count(DISTINCT country) FROM customers",
    "How many orders were cancelled?": "SELECT count(*) FROM orders WHERE status = 'void'",
    "How many orders have we had?": "SELECT count(*) FROM orders",
    "How many orders came through the app?": "SELECT count(*) FROM orders WHERE channel = 'app'",
    "How many orders came through each channel?": "SELECT channel, count(*) FROM orders GROUP BY channel",
    "What were our sales, in dollars?": "SELECT sum(total) / 100 FROM orders",
    "What were our sales on the web, in dollars?": "SELECT sum(total) / 100 FROM orders WHERE channel = 'web'",
    "What is the average order worth, in dollars?": "SELECT avg(total) / 100 FROM orders",
}


def query(sql: str) -> str:
    """Runs SQL with datacharter's `query` tool, over MCP, and gives the rows as text."""
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "query", "arguments": {"sql": sql}}}
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(os.environ["DATACHARTER_MCP_URL"], json.dumps(call).encode(), headers)
    # The tools are on this machine, so a proxy that the environment names must not be used.
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        result = json.loads(json.load(response)["result"]["content"][0]["text"])
    return "; ".join(" ".join(map(str, row)) for row in result["rows"])


def answer(question: str, guides: str) -> str:
    sql = QUERIES.get(question)
    if sql is None:
        return "I am a stand-in, and do not know that question."
    if "void" in guides and "void" not in sql:
        sql = sql.replace("FROM orders", "FROM (SELECT * FROM orders WHERE status <> 'void')")
    return f"The answer is {query(sql)}."


if __name__ == "__main__":
    print(answer(sys.stdin.read().strip(), Path(os.environ["DATACHARTER_GUIDES"]).read_text(encoding="utf-8")))
