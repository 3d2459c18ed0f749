"""A Defog database, and a search for other data on which two queries differ. It shares nothing with the product's own."""

import datetime
import json
import re
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal

import duckdb
from mistakes import is_link, origin, parse
from sqlglot import exp

TRIES = 50


@dataclass(eq=False)
class Column:
    name: str
    type: str
    sort: str
    values: list
    has_null: bool
    is_id: bool
    is_key: bool
    parent: tuple | None = None


@dataclass(eq=False)
class Table:
    name: str
    rows: list
    columns: dict = field(default_factory=dict)


def sort_of(kind):
    if re.search("INT|DOUBLE|DECIMAL", kind):
        return "number"
    return {"VARCHAR": "text", "DATE": "time", "TIMESTAMP": "time"}.get(kind, "other")


def load(folder):
    """A key is an id or a text that no two rows share. A column refers to the one key of its name that has its values."""
    connection = duckdb.connect(config={"threads": 1})
    data = {}
    for file in sorted((folder / "data").glob("*.csv")):
        name = file.stem.lower()
        connection.execute(f"CREATE TABLE \"{name}\" AS FROM read_csv('{file}', header = true)")
        table = data[name] = Table(name, connection.execute(f'FROM "{name}"').fetchall())
        for place, (column, kind, *_) in enumerate(connection.execute(f'DESCRIBE "{name}"').fetchall()):
            cells = [row[place] for row in table.rows if row[place] is not None]
            is_id = bool(re.search(r"id$|_code$", column.lower())) or place == 0
            is_key = 0 < len(set(cells)) == len(cells) and (is_id or kind == "VARCHAR")
            table.columns[column.lower()] = Column(
                column.lower(), kind, sort_of(kind), sorted(set(cells)), len(cells) < len(table.rows), is_id, is_key
            )
    for question in json.loads((folder / "questions.json").read_text()):
        for one, other in links_in(parse(question["gold_sql"][0]), data):
            if other[1].is_key and not one[1].is_key and set(one[1].values) <= set(other[1].values):
                one[1].parent = other
    return connection, data


def links_in(tree, data):
    pairs = [(link.left, link.right) for link in tree.find_all(exp.EQ) if is_link(link)]
    pairs += [
        (test.this, test.args["query"].this.selects[0]) for test in tree.find_all(exp.In) if test.args.get("query")
    ]
    for pair in pairs:
        if all(isinstance(side, exp.Column) and origin(side, data)[0] for side in pair):
            one, other = (origin(side, data) for side in pair)
            yield from [(one, other), (other, one)]


def result(connection, sql, ordered):
    def plain(cell):
        return f"{float(cell):.6g}" if isinstance(cell, int | float | Decimal) else str(cell)

    rows = [tuple(map(plain, row)) for row in connection.execute(sql).fetchall()]
    return rows if ordered else Counter(rows)


def mentioned(trees, data):
    """The constants that each column is compared with, and their neighbours."""
    values = {}
    for test in (one for tree in trees for one in tree.find_all(exp.Predicate) if not one.find(exp.Select)):
        for column in filter(None, (origin(name, data)[1] for name in test.find_all(exp.Column))):
            for constant in test.find_all(exp.Literal):
                own = values.setdefault(column, [])
                if column.sort == "number" and constant.is_number:
                    own += [value for step in (-1, 0, 1) if (value := float(constant.name) + step) >= 0]
                elif column.sort == "time" and re.match(r"\d{4}-\d\d-\d\d", constant.name):
                    day = datetime.date.fromisoformat(constant.name[:10])
                    own += [day + datetime.timedelta(step) for step in (-1, 0, 1)]
                elif column.sort == "text" and constant.is_string:
                    own += [constant.name.replace("%", "")]
    return values


def constant(cell):
    return "NULL" if cell is None else "'" + str(cell).replace("'", "''") + "'"


def make_up(tables, links, wanted, random):
    """Random rows that keep the keys, the NULLs and the joins."""
    cells = {}
    for table in tables:
        size = random.choice([3, 6, 12, 25])
        for column in table.columns.values():
            own = [int(one) if "INT" in column.type else one for one in wanted.get(column, [])]
            pool = list(dict.fromkeys(own + random.sample(column.values, len(column.values))))
            if column.is_key:
                size = min(size, len(pool))
                cells[column] = pool
            else:
                pool += [None] * (column.has_null or not pool)
                cells[column] = [random.choice(own if own and random.random() < 0.6 else pool) for _ in range(25)]
        for column in table.columns.values():
            cells[column] = random.sample(cells[column][:size], size)
    for child, parent in links * 2:
        if not child.is_key:
            cells[child] = [
                cell if cell is None or cell in cells[parent] else random.choice(cells[parent]) for cell in cells[child]
            ]
    rows = {
        table: [
            dict(zip(table.columns.values(), row, strict=True))
            for row in zip(*(cells[one] for one in table.columns.values()), strict=True)
        ]
        for table in tables
    }
    for child, parent in links * 3:
        found = {row[parent] for own in rows.values() for row in own if parent in row} | {None}
        rows = {table: [row for row in own if row.get(child) in found] for table, own in rows.items()}
    for table, own in rows.items():
        ids = [column for column in table.columns.values() if column.is_id]
        places = [list(table.columns.values()).index(column) for column in ids]
        if len({tuple(row[place] for place in places) for row in table.rows}) == len(table.rows):
            rows[table] = list({tuple(row[column] for column in ids): row for row in own}.values())
    return rows


def fill(connection, rows, random):
    for table, own in rows.items():
        lines = ["(" + ",".join(map(constant, row.values())) + ")" for row in random.sample(own, len(own))]
        columns = ", ".join(f'"{column.name}" {column.type}' for column in table.columns.values())
        connection.execute(f'CREATE OR REPLACE TABLE "{table.name}" ({columns})')
        if lines:
            connection.execute(f'INSERT INTO "{table.name}" VALUES {",".join(lines)}')


def provably_wrong(reference, others, ordered, data, random):
    """Those of the other queries that differ from the reference on some data, in whatever order its rows are."""
    connection = duckdb.connect(config={"threads": 1})
    trees = [parse(sql) for sql in [reference, *others]]
    tables = {data[one.name.lower()] for tree in trees for one in tree.find_all(exp.Table) if one.name.lower() in data}
    links = list(
        dict.fromkeys(
            (one[1], other[1])
            for tree in trees
            for one, other in links_in(tree, data)
            if set(one[1].values) <= set(other[1].values)
            and (other[1].is_key or not one[1].is_key)
            and one[1] is not other[1]
        )
    )
    links += [
        (one, one.parent[1])
        for table in tables
        for one in table.columns.values()
        if one.parent and one.parent[0] in tables
    ]
    wanted = mentioned(trees, data)
    wrong = set()
    for _ in range(TRIES):
        rows = make_up(sorted(tables, key=lambda table: table.name), links, wanted, random)
        left = [sql for sql in others if sql not in wrong]
        if not left:
            break
        try:
            fill(connection, rows, random)
            first = {sql: result(connection, sql, ordered) for sql in [reference, *left]}
            differing = [sql for sql in left if Counter(first[sql]) != Counter(first[reference])]
            for _ in range(3 if differing else 0):
                fill(connection, rows, random)
                steady = [sql for sql in [reference, *differing] if result(connection, sql, ordered) == first[sql]]
                differing = steady[1:] if steady[:1] == [reference] else []
            wrong.update(differing)
        except duckdb.Error:
            continue
    return wrong
