"""Account for every row: kept, dropped by a named rule, or rejected with its line."""

from collections import Counter
from collections.abc import Iterator, Sequence

from comorbase.errors import UserError
from comorbase.ingest.distinct_values import Cell
from comorbase.ingest.staged import CELL_BITS, FILE_SHIFT, Staged
from comorbase.readers.files import Flaw
from comorbase.readers.rules import REJECTED
from comorbase.study.tables import IDS, TABLES

USUAL_SHARE = 0.05
ALWAYS_TOLERATED = 10


def account(staged: Staged, checked: str, cells: Sequence[Cell] = (), repairs: bool = True) -> list[int]:
    """Fill the quality tables from a table of row_id, rule and repair. Gives the cells that kept rows have."""
    intake, table = staged.intake, staged.table
    by_rule: Counter[int] = Counter()
    kept: Counter[int] = Counter()
    keys = f"rule, {'repair' if repairs else 'NULL'}, {'cell' if cells else 'NULL'}"
    for rule, repair, cell, rows in staged.ask(f"SELECT {keys}, count(*) FROM {checked} GROUP BY 1, 2, 3"):
        if rule is None:
            kept[cell] += rows
        for number in filter(None, [rule] if rule else [repair, cells[cell].repair if cells else None]):
            by_rule[number] += rows
    rejected = {rule: rows for rule, rows in by_rule.most_common() if intake.rules[rule][0] == REJECTED}
    if rejected:
        _refuse_too_many(staged, checked, rejected)
        _list_rejects(staged, checked, rejected)
        count = f"{sum(rejected.values()):,} of {staged.rows:,}"
        intake.ctx.note(table, f"Rows rejected: {count}. quality.rejects has their lines and reasons.")
    for rule, rows in sorted(by_rule.items()):
        action, name = intake.rules[rule]
        if action != REJECTED and rows * 2 > staged.rows:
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


def _origin(staged: Staged) -> str:
    """SQL on the raw view for the row of a file that a row came from."""
    traced = any(name == "origin" for name, *_ in staged.ask(f"DESCRIBE {staged.raw}"))
    return "coalesce(origin, row_id)" if traced else "row_id"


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
        SELECT {_origin(staged)} AS place, verdict, {_raw_row(staged)} AS raw
        FROM ({near}) JOIN {wanted} USING (row_id) ORDER BY ALL""")
    places = staged.intake.places([row[0] for row in rows])
    return [(file, line, rule, raw) for (file, line), (_, rule, raw) in zip(places, rows, strict=True)]


def _among(rejected: dict[int, int]) -> str:
    return f"rule IN ({', '.join(map(str, rejected))})"


def _refuse_too_many(staged: Staged, checked: str, rejected: dict[int, int]) -> None:
    total, limit = sum(rejected.values()), staged.intake.source.max_rejects
    if limit is None and total <= min(ALWAYS_TOLERATED, staged.rows / 2):
        return
    limit = USUAL_SHARE if limit is None else limit
    if total <= limit * staged.rows:
        return
    firsts = f"SELECT min(row_id) AS row_id, rule AS verdict FROM {checked} WHERE {_among(rejected)} GROUP BY rule"
    examples = sorted(_rejected_rows(staged, firsts), key=lambda example: -rejected[example[2]])
    reasons = [
        f"  {rejected[rule]:,} rows: {staged.intake.rules[rule][1]}. First: {file}, line {line} {(raw or '')[:200]}"
        for file, line, rule, raw in examples[:5]
    ]
    reasons += _advice(staged, [staged.intake.rules[rule][1] for rule in rejected])
    raise UserError(
        f"{staged.label}: {total:,} of the {staged.rows:,} rows of {staged.table} are rejected, "
        f"which is more than {limit * 100:g}%.\n" + "\n".join(reasons) + "\n"
        f"Correct the files or [source.{staged.table}], or raise max_rejects in [source] to go on without these rows."
    )


def _advice(staged: Staged, reasons: Sequence[str]) -> Iterator[str]:
    """The usual causes of these reasons, of which the first is the commonest."""
    if any(reason.startswith("age ") for reason in reasons):
        yield 'Age is in years. columns = { age = "" } keeps it as a further column instead.'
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
