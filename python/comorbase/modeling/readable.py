"""Ibis expressions as SQL that a person can read: flat WITH steps, each named after what it reads and does.

A model gives a step a name of its own with `table.alias("name")`. Its columns are then worked out once.
"""

import re
from functools import cache, lru_cache
from itertools import count
from typing import Any

import duckdb
import ibis.expr.types as ir
from ibis.backends.sql.compilers.duckdb import compiler
from sqlglot import exp

WIDTH = 110
_TOKEN = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*\"""")
_BLOCK = re.compile(r"^( *)\S.*\n(?:\1(?: |\)|END\b).*\n)+", re.MULTILINE)
_ROW_BY_ROW = {"expressions", "from_", "joins", "where"}
_COMPARISON = exp.EQ | exp.NEQ | exp.LT | exp.LTE | exp.GT | exp.GTE | exp.Is
_BINDING = (exp.And | exp.Or, _COMPARISON, exp.Add | exp.Sub, exp.Mul | exp.Div)


@cache
def _keywords() -> frozenset[str]:
    with duckdb.connect() as con:
        query = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'"
        return frozenset(name for (name,) in con.execute(query).fetchall())


def _clauses(query: Any) -> set[str]:
    return {name for name, value in query.args.items() if value}


def _sources(select: Any) -> list[Any]:
    return [part.this for part in (select.args.get("from_"), *(select.args.get("joins") or ())) if part]


def _columns(select: Any, source: Any) -> list[Any]:
    """The columns that a SELECT takes from one of its sources."""

    def hidden(node: Any) -> bool:
        inner = node is not select and isinstance(node, exp.Select)
        return node is source or (inner and any(other.alias == source.alias for other in _sources(node)))

    return [node for node in select.walk(prune=hidden) if isinstance(node, exp.Column) and node.table == source.alias]


def _stands_alone(query: Any) -> bool:
    own = {source.alias for select in query.find_all(exp.Select) for source in _sources(select)}
    return all(column.table in own for column in query.find_all(exp.Column) if column.table)


def _inner_selects(query: Any) -> list[Any]:
    def inner(node: Any) -> bool:
        return node is not query and isinstance(node, exp.Select)

    return list(filter(inner, query.walk(prune=inner)))


def _merged(select: Any, source: Any) -> bool:
    """Drop a subquery's unread columns. One that then only picks columns or rows is merged into its reader."""
    inner, alone = source.this, len(_sources(select)) == 1
    if not isinstance(inner, exp.Select) or not _clauses(inner) <= _ROW_BY_ROW or not _sources(inner):
        return False
    if select.is_star or _clauses(source) != {"this", "alias"} or not all(c.table for c in select.find_all(exp.Column)):
        return False
    if not all(isinstance(one, exp.Table | exp.Subquery) for one in _sources(inner)):
        return False
    columns = _columns(select, source)
    read = {column.name for column in columns}
    # An unread UNNEST or aggregate still decides how many rows there are.
    kept = [one for one in inner.selects if one.output_name in read or one.is_star or one.find(exp.Func)]
    inner.set("expressions", kept or inner.selects[:1])
    whole = inner.selects == [exp.Star()] and not inner.args.get("joins")
    picked = {one.output_name: one.unalias() for one in inner.selects}
    # A constant must stay a column where an outer join could make it null, or ORDER BY take it for a place.
    inside = {column.name for column in columns if column.parent is not select or not alone}
    plain = all(
        not one.is_star and isinstance(one, exp.Column if name in inside else exp.Column | exp.Literal)
        for name, one in picked.items()
    )
    if not (whole or plain) or (not alone and _clauses(inner) & {"joins", "where"}):
        return False
    for one in _sources(inner):  # Ibis gives a table the same alias wherever it is read
        alias = exp.to_identifier(source.alias + one.alias, quoted=True)
        for column in _columns(inner, one):
            column.set("table", alias.copy())
        one.set("alias", exp.TableAlias(this=alias))
    first = _sources(inner)[0]
    for column in columns:
        new = exp.column(column.name, first.alias, quoted=True) if whole else picked[column.name].copy()
        renamed = column.parent is select and not (isinstance(new, exp.Column) and new.name == column.name)
        column.replace(new.as_(column.name, quoted=True) if renamed else new)
    source.replace(first)
    if alone:
        select.set("joins", inner.args.get("joins"))
        if conditions := [one.args["where"].this for one in (inner, select) if one.args.get("where")]:
            select.set("where", exp.Where(this=exp.and_(*conditions, copy=False)))
    return True


def _simplified(query: Any) -> Any:
    """The query without the layers that do nothing."""
    while isinstance(query, exp.Select) and _clauses(query) == {"expressions", "from_"}:
        [source], parent = _sources(query), query.parent
        inner = source.this
        if not isinstance(source, exp.Subquery) or not isinstance(inner, exp.Select | exp.SetOperation):
            break
        names = [one.name if isinstance(one, exp.Column) else None for one in query.selects]
        same = query.selects == [exp.Star()] or (not query.is_star and names == inner.named_selects)
        chained = all(type(one) is exp.Union and not one.args.get("distinct") for one in (parent, inner))
        bare = chained or (isinstance(inner, exp.Select) and not _clauses(inner) & {"order", "limit", "offset"})
        if not same or (isinstance(parent, exp.SetOperation) and not bare):
            break
        query = query.replace(inner)
    while isinstance(query, exp.Select) and any(_merged(query, source) for source in _sources(query)):
        pass
    for child in _inner_selects(query):
        _simplified(child)
    return query


def _needless(brackets: Any) -> bool:
    """Whether the operators bind in this order anyway."""
    inner, outer = (
        next((place for place, kinds in enumerate(_BINDING) if isinstance(node, kinds)), None)
        for node in (brackets.this, brackets.parent)
    )
    if inner is None or outer is None:
        return isinstance(brackets.parent, exp.Not) and isinstance(brackets.this, exp.Column | exp.Coalesce)
    return inner > outer or (inner == outer > 1 and brackets.arg_key == "this")


def _role(query: Any) -> str:
    """What a step does, as the end of its name."""
    if isinstance(query, exp.SetOperation):
        return "combined"
    made = [one.alias for one in query.selects if one.alias and not isinstance(one.unalias(), exp.Column)]
    if group := query.args.get("group"):
        return f"by_{query.selects[len(group.expressions) - 1].output_name.removesuffix('_key')}"
    roles = {"distinct": "distinct", "qualify": "ranked", "joins": "joined", "where": "filtered"}
    return f"with_{made[-1]}" if made else next((roles[one] for one in roles if query.args.get(one)), "rows")


def _in_steps(tree: Any, given: list[Any]) -> Any:
    """Every subquery after FROM or JOIN as a WITH step, and every source under its own name."""
    steps: list[exp.CTE] = []
    named: dict[str, str] = {}
    subjects: dict[str, str] = {}
    own = {step.alias for step in given}
    tables = [table for query in (tree, *given) for table in query.find_all(exp.Table)]
    taken = {table.name.lower() for table in tables if table.db or table.name not in own}

    def free(name: str, used: set[str]) -> str:
        name = next(new for n in count(1) if (new := name if n == 1 else f"{name}_{n}").lower() not in used)
        used.add(name.lower())
        return name

    def add(query: Any, name: str = "") -> str:
        first = query.find(exp.From)
        subject = name or (subjects.get(first.name, first.name) if first else "") or "constants"
        name = free(name or re.sub(r"\W+", "_", f"{subject}_{_role(query)}").lower(), taken)
        subjects[name] = subject
        steps.append(exp.CTE(this=query, alias=exp.TableAlias(this=exp.to_identifier(name, quoted=True))))
        return name

    def visit(node: Any, outer: set[str]) -> None:
        sources, used = _sources(node) if isinstance(node, exp.Select) else [], set(outer)
        for source, columns in [(source, _columns(node, source)) for source in sources]:
            if isinstance(source, exp.Subquery) and _stands_alone(source):
                visit(source.this, set())
                source = source.replace(exp.table_(add(source.this), quoted=True))
            elif isinstance(source, exp.Table) and not source.db and source.name in named:
                source.set("this", exp.to_identifier(named[source.name], quoted=True))
            elif not isinstance(source, exp.Table | exp.Subquery):
                continue
            name = source.name if isinstance(source, exp.Table) else ""
            alias = exp.to_identifier(free(name or "matching", used), quoted=True)
            source.set("alias", None if alias.name == name else exp.TableAlias(this=alias))
            for column in columns:
                # In ORDER BY and QUALIFY a bare name could mean one of the results.
                clause = column
                while clause.parent is not node:
                    clause = clause.parent
                plain = len(sources) == 1 and column.parent_select is node and not column.is_star
                column.set("table", None if plain and clause.arg_key in ("expressions", "where") else alias.copy())
        for child in _inner_selects(node):
            visit(child, set() if _stands_alone(child) else used)

    for step in given:
        visit(step.this, set())
        named[step.alias] = add(step.this, "" if re.fullmatch(r"t\d+", step.alias) else step.alias)
    visit(tree, set())
    tree.set("with_", exp.With(expressions=steps) if steps else None)
    return tree


def _folded(block: re.Match[str]) -> str:
    """A line and those indented under it, on one line if they fit."""
    head, _, rest = block[0].partition("\n")
    line = block[1] + " ".join(block[0].split()).replace("( ", "(").replace(" )", ")")
    return f"{line}\n" if len(line) <= WIDTH and "SELECT" not in rest else f"{head}\n{_BLOCK.sub(_folded, rest)}"


def to_sql(expression: ir.Table) -> str:
    """DuckDB SQL in named steps, with quotes only where they are needed."""
    return _compiled(expression.op())


@lru_cache(maxsize=1000)
def _compiled(operation: Any) -> str:
    tree = compiler.to_sqlglot(operation.to_expr().unbind())
    for node in tree.walk():  # sqlglot does not look into the tuples that Ibis leaves in the tree
        node.args.update({name: list(value) for name, value in node.args.items() if isinstance(value, tuple)})
    tree = tree.copy()
    for node in list(tree.find_all(exp.Star, exp.Case, exp.If, exp.Paren, exp.From)):
        # Ibis lists dropped columns in the order of a set, which differs from one process to the next.
        (node.args.get("except_") or []).sort(key=lambda column: column.name)
        if isinstance(otherwise := node.args.get("default") or node.args.get("false"), exp.Null):
            otherwise.pop()
        if isinstance(node, exp.Paren) and _needless(node):
            node.replace(node.this)
        if isinstance(node, exp.From) and isinstance(node.this, exp.Identifier):  # as Ibis writes IN (a WITH step)
            node.set("this", exp.Table(this=node.this))
    given = tree.ctes
    tree.set("with_", None)
    tree = _in_steps(_simplified(tree), [_simplified(step) for step in given])
    for name in tree.find_all(exp.Identifier):
        if re.fullmatch(r"[a-z_][a-z0-9_]*", name.name) and name.name not in _keywords():
            name.set("quoted", False)
    sql = tree.sql("duckdb", pretty=True, copy=False)
    # Texts and quoted names are set aside, so that only the space between words changes.
    texts, masked = iter(_TOKEN.findall(sql)), _TOKEN.sub(lambda text: "\0" * len(text[0]), sql)
    folded = _BLOCK.sub(_folded, re.sub(r"\n *THEN ", " THEN ", masked) + "\n")
    return re.sub("\0+", lambda _: next(texts), re.sub(r"(?m)^\), (?=\S+ AS \($)", "),\n", folded)).rstrip()
