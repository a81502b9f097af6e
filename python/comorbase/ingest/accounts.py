"""Account for every row: kept, dropped by a named rule, or rejected with its line."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from comorbase.errors import UserError
from comorbase.ingest.distinct_values import Cell
from comorbase.ingest.staged import CELL_BITS, FILE_SHIFT, Staged
from comorbase.readers.files import Flaw
from comorbase.readers.rules import EPISODE, REJECTED, REPEATED
from comorbase.study.tables import IDS, TABLES

USUAL_SHARE = 0.05
ALWAYS_TOLERATED = 10


def account(staged: Staged, checked: str, cells: Sequence[Cell] = (), repairs: bool = True) -> list[int]:
    """Fill the quality tables from a table of row_id, rule and repair. Gives the cells that kept rows have."""
    intake, table = staged.intake, staged.table
    by_rule: Counter[int] = Counter()
    kept: Counter[int] = Counter()
    keys = f"rule, {'repair' if repairs else 'NULL'}, {'cell' if cells else 'NULL'}"
    settled = [(None if cell is None else cells[cell].rule, None, cell, rows) for cell, rows in staged.settled.items()]
    found = staged.ask(f"SELECT {keys}, count(*) FROM {checked} GROUP BY 1, 2, 3")
    for rule, repair, cell, rows in found + settled:
        if rule is None:
            kept[cell] += rows
        for number in filter(None, [rule] if rule else [repair, cells[cell].repair if cells else None]):
            by_rule[number] += rows
    for column in sorted(column for column in staged.carried if column.startswith("mend_")):
        mended = f"FROM {staged.whole or staged.view} WHERE {column} IS NOT NULL{' AND verdict IS NULL' * bool(cells)}"
        mended = f"({mended}) ANTI JOIN (FROM {checked} WHERE rule IS NOT NULL)"
        by_rule.update(dict(staged.ask(f"SELECT {column}, count(*) FROM {mended} USING (row_id) GROUP BY 1")))
    rejected = {rule: rows for rule, rows in by_rule.most_common() if intake.rules[rule][0] == REJECTED}
    repaired = any(repair for _, repair, *_ in found)
    staged.troubled = " OR ".join([_among(rejected)] * bool(rejected) + ["repair IS NOT NULL"] * repaired)
    if rejected:
        for layout in staged.layouts or [staged]:  # a small layout could be lost whole among the rows of a large one
            _refuse_too_many(layout, f"(FROM {checked} WHERE {layout.holds} AND {_among(rejected)})")
        _list_rejects(staged, checked, rejected)
        count = f"{sum(rejected.values()):,} of {staged.rows:,}"
        intake.ctx.note(table, f"Rows rejected: {count}. quality.rejects has their lines and reasons.")
    for rule, rows in sorted(by_rule.items()):
        action, name = intake.rules[rule]
        if name.endswith("left empty"):
            intake.ctx.note(table, f"In {rows:,} of {staged.rows:,} rows, {name}. The rows are kept.")
        elif action != REJECTED and rows * 2 > staged.rows and name not in (REPEATED, EPISODE):
            intake.ctx.note(table, f"Most rows were {action} ({rows:,} of {staged.rows:,}): {name}.")
    records = sum(rows * len(cells[cell].records) for cell, rows in kept.items()) if cells else kept.total()
    counts = {"source": table, "rows_read": staged.rows, "rows_kept": kept.total(), "records": records}
    intake.ctx.write("work.ingest_counts", [counts])
    named = [(*intake.rules[rule], rows) for rule, rows in by_rule.items()]
    intake.ctx.write(
        "quality.rules", [{"source": table, "action": a, "rule": r, "rows": n} for a, r, n in sorted(named)]
    )
    files = staged.inputs or staged.files
    intake.ctx.write("quality.files", [{"source": table, "file": file.name, "rows": file.rows} for file in files])
    columns = [{"source": table, "name": name, "read_from": staged.columns.get(name)} for name in TABLES[table]]
    intake.ctx.write("quality.columns", columns)
    return sorted(kept) if cells else []


def _raw_row(staged: Staged) -> str:
    """SQL for a row as JSON. It is withheld where it cannot be told from that of a person who has opted out."""
    raw = f"to_json(struct_pack({', '.join(f'{name} := {sql}' for name, sql in staged.shown.items())}))::VARCHAR"
    if not staged.intake.opted_out:
        return raw
    cells = ", ".join(staged.shown.values())
    hits = [f"list_has_any([{cells}], (SELECT list(id) FROM {ids}))" for ids in staged.intake.opted_out]
    return f"CASE WHEN verdict > {max(Flaw)} AND NOT coalesce({' OR '.join(hits)}, false) THEN {raw} END"


def _rejected_rows(staged: Staged, verdicts: str) -> list[tuple[str, int, int, str | None]]:
    """The file, line, rule and raw row for each (row_id, verdict) of a query."""
    wanted = staged.intake.stored(staged.table, verdicts)
    # DuckDB goes straight to a _row, but would work out the row_id of every row.
    near = f"FROM {staged.raw} WHERE _row IN (SELECT row_id % {1 << FILE_SHIFT} >> {CELL_BITS} FROM {wanted})"
    rows = staged.ask(f"""
        SELECT {staged.origin} AS place, verdict, {_raw_row(staged)} AS raw
        FROM ({near}) JOIN {wanted} USING (row_id) ORDER BY ALL""")
    places = staged.intake.places([row[0] for row in rows])
    return [(file, line, rule, raw) for (file, line), (_, rule, raw) in zip(places, rows, strict=True)]


def _among(rejected: Mapping[int, int]) -> str:
    return f"rule IN ({', '.join(map(str, rejected))})"


def _too_many(staged: Staged, faulty: int, among: int) -> float | None:
    """The limit, if this many faults pass it."""
    limit = staged.intake.source.max_rejects
    if limit is None and faulty <= min(ALWAYS_TOLERATED, staged.rows / 2):
        return None
    limit = USUAL_SHARE if limit is None else limit
    return limit if faulty > limit * among else None


def _reasons(staged: Staged, faulty: str, counts: Mapping[int, int]) -> str:
    """The commonest reasons in a relation of row_id and rule, each with its first line, and their usual causes."""
    firsts = f"SELECT min(row_id) AS row_id, rule AS verdict FROM {faulty} GROUP BY rule"
    examples = sorted(_rejected_rows(staged, firsts), key=lambda example: -counts[example[2]])
    reasons = [
        f"  {counts[rule]:,} rows: {staged.intake.rules[rule][1]}. First: {file}, line {line} {(raw or '')[:200]}"
        for file, line, rule, raw in examples[:5]
    ]
    return "\n".join([*reasons, *_advice(staged, [staged.intake.rules[rule][1] for rule in counts])])


def _by_rule(staged: Staged, faulty: str) -> dict[int, int]:
    return dict(staged.ask(f"SELECT rule, count(*) FROM {faulty} GROUP BY 1 ORDER BY 2 DESC, 1"))


def _refuse_too_many(staged: Staged, rejected: str) -> None:
    counts = _by_rule(staged, rejected)
    if (limit := _too_many(staged, total := sum(counts.values()), staged.rows)) is not None:
        raise UserError(
            f"{staged.label}: {total:,} of the {staged.rows:,} rows of {staged.table} are rejected, "
            f"which is more than {limit * 100:g}%.\n{_reasons(staged, rejected, counts)}\n"
            f"Correct the files or [source.{staged.table}], or raise max_rejects in [source] to go on without them."
        )


def refuse_emptying(staged: Staged, column: str, fault: str) -> None:
    """Bad values count against those that the column has: few persons have a day of death, and all may be bad."""
    faulty = f"(SELECT row_id, {fault} AS rule FROM {staged.view} t WHERE t.rule IS NULL AND {fault} IS NOT NULL)"
    counts = _by_rule(staged, faulty)
    [(given,)] = staged.ask(f"SELECT count({staged.shown[column]}) FROM {staged.view} WHERE rule IS NULL")
    if (limit := _too_many(staged, total := sum(counts.values()), max(given, total))) is not None:
        raise UserError(
            f"{staged.where(column)}: {total:,} of its {max(given, total):,} values cannot be used, "
            f"which is more than {limit * 100:g}%.\n{_reasons(staged, faulty, counts)}\n"
            f"Correct the files or [source.{staged.table}], or raise max_rejects in [source] to leave them empty."
        )


def _advice(staged: Staged, reasons: Sequence[str]) -> Iterator[str]:
    """The usual causes of these reasons, of which the first is the commonest."""
    if any(reason.startswith("age ") for reason in reasons):
        yield 'Age is in years. columns = { age = "" } keeps it as a further column instead.'
    if reasons[0].endswith("is in the future"):
        yield 'If the dates were moved for each person, set calendar = "shifted" in [source].'
    if reasons[0].startswith("another row has this stay_id"):
        yield (
            "If such rows are episodes of one stay, set episodes = true. If an id is unique only within a person, "
            'give both columns, as in stay_id = ["pnr", "visit"].'
        )
    if reasons[0].endswith("is not a date"):
        yield 'If that text means "no date", list it under missing = [...]. Otherwise set date_format.'
    for table in (table for table in IDS if f"is not in {table}" in reasons[0]):
        # A refresh that stops publishes no quality.rejects to look in.
        query = """
            SELECT count(*) AS n, reason, min((file, line)) FROM quality.rejects WHERE source = ?
            GROUP BY reason ORDER BY n DESC, reason LIMIT 3"""
        for rows, reason, (file, line) in staged.intake.ctx.rows(query, [table]):
            yield f"Rejected from {table}: {rows:,} rows: {reason}. First: {file}, line {line}."
        yield f"Ids are text, so 007 is not 7: see whether this file or that of {table} has lost its leading zeros."


def _list_rejects(staged: Staged, checked: str, rejected: dict[int, int]) -> None:
    rows = _rejected_rows(staged, f"SELECT row_id, rule AS verdict FROM {checked} WHERE {_among(rejected)}")
    reasons = {rule: staged.intake.rules[rule][1] for rule in rejected}
    files, lines, rules, raws = zip(*rows, strict=True)
    columns = {"file": files, "line": lines, "reason": [reasons[rule] for rule in rules], "raw": raws}
    staged.intake.ctx.write("quality.rejects", {"source": [staged.table] * len(rows), **columns})
