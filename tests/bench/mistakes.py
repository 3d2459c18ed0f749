"""One-step mistakes in a query, and rewrites that keep its meaning, made with sqlglot and not with our own parser."""

import re

import sqlglot
from sqlglot import exp

OTHER_AGGREGATE = {exp.Sum: exp.Avg, exp.Avg: exp.Sum, exp.Min: exp.Max, exp.Max: exp.Min}
OTHER_BOUND = {exp.GT: exp.GTE, exp.GTE: exp.GT, exp.LT: exp.LTE, exp.LTE: exp.LT, exp.EQ: exp.NEQ, exp.NEQ: exp.EQ}
MIRRORED = {exp.GT: exp.LT, exp.GTE: exp.LTE, exp.LT: exp.GT, exp.LTE: exp.GTE, exp.EQ: exp.EQ, exp.NEQ: exp.NEQ}
DENIED = {exp.GT: exp.LTE, exp.GTE: exp.LT, exp.LT: exp.GTE, exp.LTE: exp.GT, exp.EQ: exp.NEQ}


def parse(sql):
    return sqlglot.parse_one(sql, read="duckdb")


def conjuncts(condition):
    return list(condition.flatten()) if isinstance(condition, exp.And) else [condition]


def filters(tree):
    parts = [
        part
        for clause in tree.find_all(exp.Where, exp.Having)
        if not isinstance(clause.parent, exp.Filter)
        for part in conjuncts(clause.this)
    ]
    return [part for part in parts if not is_link(part)]


def is_link(part):
    return isinstance(part, exp.EQ) and isinstance(part.left, exp.Column) and isinstance(part.right, exp.Column)


def tables_of(select, data):
    """The stored tables of one select, by their aliases."""
    sources = [clause.this for clause in [select.args.get("from_"), *select.args.get("joins", [])] if clause]
    return {one.alias_or_name.lower(): data[one.name.lower()] for one in sources if is_stored(one, data)}


def is_stored(source, data):
    own = {cte.alias.lower() for cte in source.root().find_all(exp.CTE)}
    return isinstance(source, exp.Table) and source.name.lower() in data.keys() - own


def origin(column, data):
    """The table and the column that a name means, if it is stored."""
    select = column.parent_select
    while select:
        for alias, table in tables_of(select, data).items():
            if column.table.lower() in ("", alias) and column.name.lower() in table.columns:
                return table, table.columns[column.name.lower()]
        select = select.parent_select
    return None, None


def has_outer_join(select):
    return any(join.side for join in select.args.get("joins", []))


def literal(value):
    return exp.Literal.number(value) if isinstance(value, int | float) else exp.Literal.string(str(value))


def without(part):
    part.replace(exp.true()) if isinstance(part.parent, exp.And | exp.Paren) else part.parent.pop()
    return True


# Each takes a tree, the data and `pick`, which chooses one of a list or stops the attempt. It changes the tree.


def drop_filter(tree, _, pick):
    part = pick(filters(tree))
    if isinstance(part.parent, exp.And):
        part.parent.replace(part.parent.right if part is part.parent.left else part.parent.left)
    else:
        without(part)


def change_sign(tree, _, pick):
    part = pick([one for one in filters(tree) if type(one) in OTHER_BOUND])
    part.replace(OTHER_BOUND[type(part)](this=part.left, expression=part.right))


def change_constant(tree, _, pick):
    constant = pick(
        [
            one
            for part in filters(tree)
            for one in part.find_all(exp.Literal)
            if one.parent_select is part.parent_select and (one.is_number or re.match(r"\d{4}-\d\d-\d\d", one.name))
        ]
    )
    if constant.is_number:
        constant.replace(exp.Literal.number(constant.to_py() + pick([1, -1])))
    else:
        constant.replace(literal(f"{constant.name[:8]}{int(constant.name[8:10]) % 27 + 1:02}{constant.name[10:]}"))


def add_filter(tree, data, pick):
    select = pick([one for one in tree.find_all(exp.Select) if tables_of(one, data)])
    alias, table = pick(list(tables_of(select, data).items()))
    column = pick([one for one in table.columns.values() if one.values and not one.is_id and one.sort != "other"])
    sign = exp.NEQ if column.sort == "text" else pick([exp.GT, exp.LT])
    select.where(sign(this=exp.column(column.name, alias), expression=literal(pick(column.values))), copy=False)


def change_aggregate(tree, _, pick):
    call = pick(list(tree.find_all(*OTHER_AGGREGATE)))
    for same in [one for one in call.parent_select.find_all(type(call)) if one == call]:
        same.replace(OTHER_AGGREGATE[type(same)](this=same.this))


def drop_distinct(tree, _, pick):
    distinct = pick([one for one in tree.find_all(exp.Distinct) if not one.args.get("on")])
    distinct.replace(distinct.expressions[0]) if distinct.expressions else distinct.pop()


def add_distinct(tree, _, pick):
    call = pick([one for one in tree.find_all(exp.Count, exp.Sum, exp.Avg) if isinstance(one.this, exp.Column)])
    call.set("this", exp.Distinct(expressions=[call.this]))


def change_join(tree, _, pick):
    join = pick([one for one in tree.find_all(exp.Join) if one.args.get("on") and one.side in ("", "LEFT")])
    join.set("kind", None)
    join.set("side", None if join.side else "LEFT")


def fan_out(tree, data, pick):
    select = pick([one for one in tree.find_all(exp.Select) if tables_of(one, data)])
    alias, table = pick(list(tables_of(select, data).items()))
    read = {one.name.lower() for one in tree.find_all(exp.Table)}
    child, column = pick(
        [
            (other, one)
            for other in data.values()
            for one in other.columns.values()
            if one.parent and one.parent[0] is table and other.name not in read
        ]
    )
    select.join(f"{child.name} AS fan", on=f"fan.{column.name} = {alias}.{column.parent[1].name}", copy=False)


def change_scale(tree, _, pick):
    call = pick(
        [
            one
            for item in tree.selects
            for one in item.find_all(exp.Sum, exp.Avg)
            if not one.find_ancestor(exp.Window, exp.Filter)
        ]
    )
    call.replace(
        exp.paren(pick([exp.Mul, exp.Div])(this=call.copy(), expression=exp.Literal.number(pick([100, 1000]))))
    )


def change_column(tree, data, pick):
    name = pick(
        [
            one
            for item in tree.selects
            for one in item.find_all(exp.Column)
            if origin(one, data)[0]
            and (one.find_ancestor(exp.AggFunc) or not tree.args.get("group"))
            and not one.find_ancestor(exp.Case, exp.Window, exp.Filter, exp.Subquery)
        ]
    )
    table, column = origin(name, data)
    other = pick([one for one in table.columns.values() if one is not column and one.sort == column.sort])
    name.set("this", exp.to_identifier(other.name))


def change_grouping(tree, data, pick):
    select = pick([one for one in tree.find_all(exp.Select) if one.args.get("group") and tables_of(one, data)])
    alias, table = pick(list(tables_of(select, data).items()))
    select.group_by(exp.column(pick(list(table.columns.values())).name, alias), copy=False)


def change_direction(tree, _, pick):
    key = pick([one.expressions[0] for one in tree.find_all(exp.Order)])
    key.set("desc", not key.args.get("desc"))


def change_limit(tree, _, pick):
    limit = pick([one for one in tree.find_all(exp.Limit) if one.expression.is_number])
    limit.set("expression", exp.Literal.number(limit.expression.to_py() + 1))


MISTAKES = {
    drop_filter: "filter",
    change_sign: "filter",
    change_constant: "filter",
    add_filter: "filter",
    change_aggregate: "aggregate",
    drop_distinct: "distinct",
    add_distinct: "distinct",
    change_join: "join",
    fan_out: "join",
    change_scale: "scale",
    change_column: "column",
    change_grouping: "grouping",
    change_direction: "order",
    change_limit: "order",
}


def count_a_key(tree, data, pick):
    count = pick(
        [
            one
            for one in tree.find_all(exp.Count)
            if isinstance(one.this, exp.Star) and not has_outer_join(one.parent_select)
        ]
    )
    tables = tables_of(count.parent_select, data)
    key = pick(
        [
            exp.column(one.name, alias)
            for alias, table in tables.items()
            for one in table.columns.values()
            if one.is_key and one.is_id and not one.has_null
        ]
    )
    is_alone = not count.parent_select.args.get("joins") and not count.find_ancestor(exp.Window)
    count.set("this", exp.Distinct(expressions=[key]) if is_alone else key)


def count_rows(tree, data, pick):
    def counts_rows(count):
        is_distinct = isinstance(count.this, exp.Distinct)
        name = count.this.expressions[0] if is_distinct else count.this
        column = origin(name, data)[1] if isinstance(name, exp.Column) else None
        select = count.parent_select
        return (
            column
            and not column.has_null
            and not has_outer_join(select)
            and (not is_distinct or (column.is_key and not select.args.get("joins")))
        )

    pick([one for one in tree.find_all(exp.Count) if counts_rows(one)]).set("this", exp.Star())


def join_a_parent(tree, data, pick):
    select = pick([one for one in tree.find_all(exp.Select) if not has_outer_join(one) and not one.is_star])
    alias, column = pick(
        [
            (alias, one)
            for alias, table in tables_of(select, data).items()
            for one in table.columns.values()
            if one.parent and not one.has_null
        ]
    )
    parent, key = column.parent
    select.join(
        f"(SELECT {key.name} AS parent_key FROM {parent.name}) AS parent",
        on=f"parent.parent_key = {alias}.{column.name}",
        copy=False,
    )


def left_join_a_parent(tree, data, pick):
    def is_to_parent(join):
        link = join.args.get("on")
        if join.side or not link or not is_link(link) or has_outer_join(join.parent):
            return False
        own, other = (
            (link.left, link.right)
            if link.left.table.lower() == join.alias_or_name.lower()
            else (link.right, link.left)
        )
        child = origin(other, data)[1]
        return child and child.parent and child.parent[1] is origin(own, data)[1] and not child.has_null

    join = pick([one for one in tree.find_all(exp.Join) if is_to_parent(one)])
    join.set("kind", None)
    join.set("side", "LEFT")


def guard_against_null(tree, data, pick):
    select = pick([one for one in tree.find_all(exp.Select) if not has_outer_join(one)])
    name = pick(
        [
            f"{alias}.{one.name}"
            for alias, table in tables_of(select, data).items()
            for one in table.columns.values()
            if not one.has_null
        ]
    )
    select.where(f"{name} IS NOT NULL", copy=False)


def deny_the_opposite(tree, _, pick):
    part = pick([one for one in filters(tree) if type(one) in DENIED])
    part.replace(exp.Not(this=exp.paren(DENIED[type(part)](this=part.left, expression=part.right))))


def move_a_whole_bound(tree, data, pick):
    def is_whole(side):
        return isinstance(side, exp.Count) or (
            isinstance(side, exp.Column) and "INT" in getattr(origin(side, data)[1], "type", "")
        )

    part = pick([one for one in filters(tree) if isinstance(one, exp.GT) and is_whole(one.left) and one.right.is_int])
    part.replace(exp.GTE(this=part.left, expression=exp.Literal.number(part.right.to_py() + 1)))


def spell_out(tree, _, pick):
    part = pick([one for one in tree.find_all(exp.Between, exp.In) if not one.args.get("query")])
    if isinstance(part, exp.Between):
        part.replace(exp.paren(exp.and_(part.this.copy() >= part.args["low"], part.this.copy() <= part.args["high"])))
    else:
        part.replace(exp.paren(exp.or_(*[part.this.copy().eq(value) for value in part.expressions])))


def average_by_hand(tree, _, pick):
    call = pick([one for one in tree.find_all(exp.Avg) if not one.find_ancestor(exp.Window, exp.Filter)])
    value = call.this.sql("duckdb")
    call.replace(parse(f"(CAST(SUM({value}) AS DOUBLE) / NULLIF(COUNT({value}), 0))"))


def group_for_distinct(tree, _, pick):
    select = pick(
        [
            one
            for one in tree.find_all(exp.Select)
            if one.args.get("distinct")
            and not one.args["distinct"].args.get("on")
            and not one.args.get("group")
            and not one.find(exp.AggFunc, exp.Window)
            and not one.is_star
        ]
    )
    select.set("distinct", None)
    select.group_by(*[str(place + 1) for place in range(len(select.selects))], copy=False)


def group_by_the_key_too(tree, data, pick):
    name = pick(
        [
            one
            for group in tree.find_all(exp.Group)
            for one in group.expressions
            if isinstance(one, exp.Column)
            and getattr(origin(one, data)[1], "is_key", False)
            and not origin(one, data)[1].has_null
        ]
    )
    key = pick([one for one in origin(name, data)[0].columns.values() if one.is_key and one.is_id])
    name.parent_select.group_by(exp.column(key.name, name.table or None), copy=False)


def break_ties(tree, _, pick):
    pick([tree] if tree.args.get("order") and isinstance(tree, exp.Select) else []).order_by("1 DESC", copy=False)


REWRITES = [
    count_a_key,
    count_rows,
    join_a_parent,
    left_join_a_parent,
    guard_against_null,
    deny_the_opposite,
    move_a_whole_bound,
    spell_out,
    average_by_hand,
    group_for_distinct,
    group_by_the_key_too,
    break_ties,
]


def disguise(tree, data, random):
    """Gives the tables other aliases, turns conditions round, and reads some tables through CTEs."""
    ctes = {}
    for select in list(tree.find_all(exp.Select)):
        if (where := select.args.get("where")) and random.random() < 0.7:
            where.set("this", exp.and_(*reversed(conjuncts(where.this))))
    for sign in list(tree.find_all(*MIRRORED)):
        if random.random() < 0.4 and not sign.find(exp.Select) and not sign.find(exp.Any, exp.All):
            sign.replace(MIRRORED[type(sign)](this=sign.right, expression=sign.left))
    stored = [table for table in tree.find_all(exp.Table) if is_stored(table, data)]
    aliases = {table.alias_or_name.lower(): f"a{place}" for place, table in enumerate(stored)}
    for source in tree.find_all(exp.Table, exp.Subquery):
        if not is_stored(source, data):
            aliases.pop(source.alias_or_name.lower(), None)
    for column in tree.find_all(exp.Column):
        if column.table.lower() in aliases:
            column.set("table", exp.to_identifier(aliases[column.table.lower()]))
    for table in stored:
        table.set(
            "alias",
            exp.TableAlias(this=exp.to_identifier(aliases.get(table.alias_or_name.lower(), table.alias_or_name))),
        )
        if random.random() < 0.25:
            ctes[f"all_{table.name.lower()}"] = table.name
            table.set("this", exp.to_identifier(f"all_{table.name.lower()}"))
    for name, table in ctes.items():
        tree.with_(name, f"SELECT * FROM {table}", copy=False)
        own = tree.args["with_"].expressions
        own.insert(0, own.pop())
    return tree


class NoPlaceError(Exception):
    pass


def changed(sql, change, data, random):
    """The SQL with the change made and then disguised, or None where it has no place for that."""

    def pick(choices):
        if not choices:
            raise NoPlaceError
        return random.choice(choices)

    tree = parse(sql)
    try:
        change(tree, data, pick)
    except NoPlaceError:
        return None
    return disguise(parse(tree.sql("duckdb")), data, random).sql("duckdb")
