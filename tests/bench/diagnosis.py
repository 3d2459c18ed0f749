"""Measures lucky passes and causes on mistakes and rewrites of Defog's references."""

import argparse
import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import duckdb
import sqlglot
from mistakes import MISTAKES, REWRITES, changed
from other_data import constant, load, provably_wrong, result
from servers import add_reader, evaluate_cases, psql, server_source

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("binary", type=Path)
parser.add_argument("data", type=Path, help="the folder of Defog's databases")
parser.add_argument("--databases", nargs="*", help="only these")
parser.add_argument("--engines", nargs="*", default=["duckdb", "sqlite", "postgres"])
parser.add_argument("--only", choices=["lucky", "rewrites", "causes"], help="only this figure")
parser.add_argument("--seed", default="1")
parser.add_argument("--time", action="store_true", help="also run without diagnosis, and give the difference")
parser.add_argument("--verbose", action="store_true", help="list each miss")
OPTIONS = parser.parse_args()
READER = f"reader{os.getpid()}"
SERVER_TYPES = {"DOUBLE": "DOUBLE PRECISION", "VARCHAR": "TEXT"}


def queries_for(question, connection, data):
    """Each has the `kind` of its mistake, or is a rewrite. A mistake that passes is kept if other data shows it."""
    reference, ordered = question["gold_sql"][0], question["gold_ordered"]
    chance = random.Random(OPTIONS.seed + question["id"])
    expected = result(connection, reference, ordered)
    made = []
    for change in [*MISTAKES, *REWRITES]:
        sql = changed(reference, change, data, chance)
        try:
            if sql:
                passes = result(connection, sql, ordered) == expected
                made.append(
                    {
                        "id": f"{question['id']}-{change.__name__}",
                        "sql": sql,
                        "kind": MISTAKES.get(change),
                        "passes": passes,
                        "reference": reference,
                        "ordered": ordered,
                    }
                )
        except duckdb.Error:
            continue
    passing = [one["sql"] for one in made if one["kind"] and one["passes"]]
    wrong = provably_wrong(reference, passing, ordered, data, chance) if passing else set()
    failing = [one for one in made if one["kind"] and not one["passes"]]
    return chance.sample(failing, min(3, len(failing))) + [
        one for one in made if one["passes"] and (not one["kind"] or one["sql"] in wrong)
    ]


def queries_of(folder, connection, data):
    """They take minutes to make, so they are kept beside the binary."""
    kept = OPTIONS.binary.parent / "diagnosis" / f"{folder.name}-{OPTIONS.seed}.json"
    if not kept.exists():
        questions = json.loads((folder / "questions.json").read_text())
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(json.dumps([one for question in questions for one in queries_for(question, connection, data)]))
    return json.loads(kept.read_text())


def figure_of(query):
    return "causes" if not query["passes"] else "lucky" if query["kind"] else "rewrites"


def script_of(data, engine):
    lines = []
    for table in data.values():
        columns = ", ".join(f'"{one.name}" {SERVER_TYPES.get(one.type, one.type)}' for one in table.columns.values())
        lines.append(f'CREATE TABLE "{table.name}" ({columns})')
        for row in table.rows:
            cells = [int(cell) if isinstance(cell, bool) and engine == "sqlite" else cell for cell in row]
            lines.append(f'INSERT INTO "{table.name}" VALUES ({", ".join(map(constant, cells))})')
    return ";\n".join(lines)


def set_up(engine, folder, data, work):
    """Gives the charter, and a function that says whether the engine runs a query."""
    shown = {"agent_access": {"source": True}}
    if engine == "duckdb":
        files = sorted((folder.resolve() / "data").glob("*.csv"))
        return {"sources": {file.stem: {"type": "csv", "path": str(file)} | shown for file in files}}, lambda _: True
    name = f"{folder.name}{os.getpid()}"
    if engine == "sqlite":
        source = {"type": "sqlite", "path": str(work / "data.sqlite")}
        with closing(sqlite3.connect(source["path"])) as file:
            file.executescript(script_of(data, engine))
    else:
        source = server_source(engine, name, READER)
        psql("postgres", f"CREATE DATABASE {name}")
        psql(name, script_of(data, engine))

    def runs(sql):
        try:
            if engine == "postgres":
                psql(name, sql)
            else:
                with closing(sqlite3.connect(source["path"])) as file:
                    file.execute(sql).fetchall()
        except (subprocess.CalledProcessError, sqlite3.Error):
            return False
        return True

    return {"engine": "db", "sources": {"db": source | shown}}, runs


def measure(engine, folder, data, queries, counts):
    def spelt(sql):
        return (
            sql
            if engine == "duckdb"
            else sqlglot.transpile(sql, read="duckdb", write=engine, unsupported_level=sqlglot.ErrorLevel.IGNORE)[0]
        )

    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        charter, runs = set_up(engine, folder, data, work)
        references = {sql: spelt(sql) for sql in {one["reference"] for one in queries} if runs(spelt(sql))}
        queries = [one for one in queries if one["reference"] in references]
        cases = [
            {
                "id": one["id"],
                "question": spelt(one["sql"]),
                "expect": [{"type": "result_matches", "sql": references[one["reference"]], "ordered": one["ordered"]}],
            }
            for one in queries
        ]
        (work / "evals").mkdir()
        (work / "charter.yaml").write_text(json.dumps({"version": 1} | charter))
        (work / "evals/main.yaml").write_text(json.dumps({"version": 1, "cases": cases}, ensure_ascii=False))
        for sign, flags in [(-1, ["--lucky", "off", "--causes", "off"])] * OPTIONS.time + [(1, [])]:
            started = time.monotonic()
            graded = evaluate_cases(OPTIONS.binary, work, "--jobs", "1", *flags)
            counts["seconds"] += sign * (time.monotonic() - started)
    counts["trials"] += len(queries)
    for one, case, written in zip(queries, graded, cases, strict=True):
        failed = case["verdict"] == "fail" and "query failed" not in case["trials"][0]["checks"][0]["detail"]
        if case["verdict"] == "pass" and one["passes"]:
            what, right = ("lucky", case["lucky"]) if one["kind"] else ("rewrites", not case["lucky"])
        elif failed and one["kind"]:
            what, right = "causes", case["cause"]["kind"] == one["kind"] and case["cause"]["confirmed"]
        else:
            continue
        counts[what] += 1
        counts[f"right {what}"] += right
        if not right and OPTIONS.verbose:
            print(
                f"{engine} {what} {one['id']}: {case.get('witness') or case.get('cause')}\n  R {written['expect'][0]['sql']}\n  A {written['question']}"
            )


def main():
    counts = {engine: Counter() for engine in OPTIONS.engines}
    if "postgres" in counts:
        add_reader("postgres", READER)
    for folder in sorted(OPTIONS.data.iterdir()):
        if OPTIONS.databases and folder.name not in OPTIONS.databases:
            continue
        connection, data = load(folder)
        queries = [one for one in queries_of(folder, connection, data) if OPTIONS.only in (None, figure_of(one))]
        for engine, own in counts.items():
            measure(engine, folder, data, queries, own)
    met = True
    for engine, own in counts.items():
        accused = own["rewrites"] - own["right rewrites"]
        cost = f", {1000 * own['seconds'] / own['trials']:.1f} ms a trial" if OPTIONS.time else ""
        print(
            f"{engine}: {own['right lucky']} of {own['lucky']} lucky passes marked, {accused} of {own['rewrites']} rewrites marked, {own['right causes']} of {own['causes']} causes right{cost}"
        )
        met &= all(
            own[f"right {what}"] >= share * own[what] > 0
            for what, share in [("lucky", 0.9), ("rewrites", 0.99), ("causes", 0.9)]
        )
    sys.exit(0 if met else 1)


main()
