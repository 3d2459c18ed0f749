"""The servers that scripts/servers.sh has started, through their own clients, and a workspace on one."""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SOCKETS = os.environ.get("REMOTE_SOCKETS")
PASSWORD = "for-the-benchmark"


def run(command, text):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def psql(database, sql, *flags):
    port = os.environ["REMOTE_POSTGRES_PORT"]
    return run(
        ["psql", "-XAtq", "-h", SOCKETS, "-p", port, "-U", "postgres", "-v", "ON_ERROR_STOP=1", *flags, database], sql
    )


def mariadb(database, sql, *flags):
    client = ["mariadb", "--no-defaults", "--default-character-set=utf8mb4", "-S", f"{SOCKETS}/mysql", "-u", "root"]
    return run([*client, *flags, database], sql)


def add_reader(engine, user):
    if engine == "postgres":
        psql("postgres", f"CREATE USER {user} PASSWORD '{PASSWORD}' IN ROLE pg_read_all_data")
    else:
        mariadb(
            "mysql",
            f"CREATE USER {user}@localhost IDENTIFIED BY '{PASSWORD}'; GRANT SELECT, SHOW VIEW ON *.* TO {user}@localhost",
        )


def server_source(engine, database, user):
    port = os.environ[f"REMOTE_{engine.upper()}_PORT"]
    return {
        "type": engine,
        "connection": {
            "host": "127.0.0.1",
            "port": port,
            "database": database,
            "user": user,
            "password": "${DB_PASSWORD}",
        },
    }


def write_workspace(folder, source, cases):
    (folder / "evals").mkdir(parents=True, exist_ok=True)
    (folder / "charter.yaml").write_text(json.dumps({"version": 1, "engine": "db", "sources": {"db": source}}))
    (folder / "evals/main.yaml").write_text(json.dumps({"version": 1, "cases": cases}, ensure_ascii=False))


class Obedient(BaseHTTPRequestHandler):
    """A model that runs the question as SQL."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        last = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]
        call = {
            "id": "c",
            "type": "function",
            "function": {"name": "query", "arguments": json.dumps({"sql": last["content"]})},
        }
        message = {"tool_calls": [call]} if last["role"] == "user" else {"content": last["content"][:300]}
        body = json.dumps(
            {"choices": [{"message": {"role": "assistant", **message}, "finish_reason": "stop"}]}
        ).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


ThreadingHTTPServer.request_queue_size = 128
MODEL = ThreadingHTTPServer(("127.0.0.1", 0), Obedient)
threading.Thread(target=MODEL.serve_forever, daemon=True).start()


def evaluate(binary, folder, *flags):
    """Gives each case's one trial."""
    return [case["trials"][0] for case in evaluate_cases(binary, folder, *flags)]


def evaluate_cases(binary, folder, *flags):
    environment = {"OPENAI_BASE_URL": f"http://127.0.0.1:{MODEL.server_port}/v1", "DB_PASSWORD": PASSWORD}
    ended = subprocess.run(
        [binary, "eval", folder, "--json", "-", *flags], env=environment, capture_output=True, text=True, check=False
    )
    if not ended.stdout:
        raise SystemExit(ended.stderr)
    return json.loads(ended.stdout)["suites"][0]["cases"]
