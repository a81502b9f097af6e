"""Count the rows of its files that a user's query leaves out or merges, as rows that were read and dropped."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import duckdb

from comorbase.ingest.staged import FILE_SHIFT, Staged
from comorbase.ingest.tracing import TRACE, Shape, Untraceable, trace
from comorbase.readers.rules import DROPPED, LEFT_OUT, MERGED


@dataclass(frozen=True)
class QueryInput:
    """The files that a query reads under one name."""

    label: str
    select: str
    """The SELECT list and FROM clause of its view."""
    files: range
    """The numbers of its files in a row_id."""
    rows: int
    """How many rows the query sees."""
    unseen: dict[str, int]
    """The rows that were dropped before, by rule."""


@dataclass(frozen=True)
class _Use:
    rows: int
    used: int
    """Rows that go into the result."""
    apart: int
    """The same, with rows that the query merges counted as one."""


def account_for_query(staged: Staged, query: str, inputs: Mapping[str, QueryInput], result: str) -> None:
    ctx, table = staged.intake.ctx, staged.table
    [(rows,)] = staged.ask(f"SELECT count(*) FROM {result}")
    try:
        traced, shape = trace(query, {name: each.select for name, each in inputs.items()})
        uses = _uses(staged, traced, {name: inputs[name] for name in _names(shape)}, rows)
    except Untraceable as reason:
        sizes = "".join(f" {each.label} has {each.rows:,} rows." for each in inputs.values())
        ctx.note(
            table,
            f"The rows that the query leaves out cannot be counted, since it has {reason}. Rows read are the "
            f"{rows:,} that it gives.{sizes}",
        )
        return
    main = dict.fromkeys(_main(shape, uses))
    dropped: Counter[str] = Counter()
    for name, use in uses.items():
        each = inputs[name]
        if name in main:
            dropped.update(each.unseen | {LEFT_OUT: each.rows - use.used})
        if use.used < each.rows:
            counted = "They count as dropped." if name in main else "It is only joined, so they do not count as read."
            ctx.note(
                table,
                f"The query leaves out {each.rows - use.used:,} of the {each.rows:,} rows of {each.label}. {counted}",
            )
    dropped[MERGED] = sum(uses[name].used for name in main) - rows
    if dropped := +dropped:
        rules = [{"source": table, "action": DROPPED, "rule": rule, "rows": n} for rule, n in sorted(dropped.items())]
        ctx.write("quality.rules", rules)
        ctx.write("work.ingest_counts", [{"source": table, "rows_read": dropped.total(), "rows_kept": 0, "records": 0}])


def _names(shape: Shape) -> list[str]:
    return [shape] if isinstance(shape, str) else [name for part in shape.parts for name in _names(part)]


def _uses(staged: Staged, traced: str, inputs: Mapping[str, QueryInput], rows: int) -> dict[str, _Use]:
    uses = {}
    try:
        traces = staged.intake.stored(f"{staged.table}_input", traced)
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError):
        raise Untraceable("SQL of a rare form") from None
    if staged.ask(f"SELECT count(*) FROM {traces}") != [(rows,)]:
        raise Untraceable("a sample, or SQL of a rare form")
    [(merges,)] = staged.ask(f"SELECT max(len({TRACE})) > 1 FROM {traces}")
    for name, each in inputs.items():
        own = f"id >= {each.files.start << FILE_SHIFT} AND id < {each.files.stop << FILE_SHIFT}"
        [(used,)] = staged.ask(
            f"SELECT count(DISTINCT id) FROM (SELECT unnest({TRACE}) AS id FROM {traces}) WHERE {own}"
        )
        apart = used
        if merges and len(inputs) > 1:
            [(apart,)] = staged.ask(f"SELECT count(DISTINCT list_min([id FOR id IN {TRACE} IF {own}])) FROM {traces}")
        uses[name] = _Use(each.rows, used, apart)
    return uses


def _main(shape: Shape, uses: Mapping[str, _Use]) -> list[str]:
    """The inputs whose rows are the table's: all of a union and, of a join, the one that gives the most rows.

    Of two that give as many it is the one that is merged less, and then the larger: diagnoses, not their contacts.
    """
    if isinstance(shape, str):
        return [shape]
    parts = [_main(part, uses) for part in shape.parts]
    if shape.stacked:
        return [name for part in parts for name in part]

    def merit(names: list[str]) -> tuple[int, int, int]:
        own = [uses[name] for name in set(names)]
        return sum(use.apart for use in own), -sum(use.used for use in own), sum(use.rows for use in own)

    return max(parts, key=merit, default=[])
