"""A service agent: the agent of mcp_agent.py behind an HTTP address.

python3 http_agent.py 8000 &
datacharter eval --agent http://127.0.0.1:8000
"""

import asyncio
import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from mcp_agent import answer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        task = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = asyncio.run(answer(task["question"], task["history"], task["guides"], task["mcp_url"]))
        # An agent with a connection of its own adds "sql": the statements that it ran, in order.
        body = json.dumps({"answer": text}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
