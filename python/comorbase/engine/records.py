"""What is kept about each finished step, in meta.steps."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import duckdb

from comorbase import analyses
from comorbase.engine.fingerprints import Fingerprint
from comorbase.modeling.catalog import Column, Relation, catalog
from comorbase.sqltext import literal, quote
from comorbase.warehouse.database import Connection

SKIPPED = "!"
"""Starts the digest of what a skipped step left empty, and of everything made from that."""


@dataclass(frozen=True)
class Output:
    relation: Relation
    digest: str
    rows: int | None = None


@dataclass(frozen=True)
class Record:
    step: str
    fingerprint: Fingerprint
    outputs: list[Output]
    notes: list[tuple[str, str]] = field(default_factory=list)
    skipped: str | None = None
    seconds: float = 0.0
    run_id: int = 0
    section: str = ""

    @property
    def works_for(self) -> str:
        """The section of the study that it serves. The fixed SQL serves that of its folder in models/."""
        fixed = (output.relation for output in self.outputs if output.relation.origin.startswith("models/"))
        homes = ("source" if each.analysis == "shared" else analyses.get(each.analysis).section for each in fixed)
        return self.section or next(homes, "views")


def insert(con: Connection, table: str, rows: Sequence[Sequence[object]]) -> None:
    """Add rows as text, which is cast to the table's types. One JSON text is parsed far sooner than VALUES."""
    if rows:
        text = json.dumps([[None if value is None else str(value) for value in row] for row in rows])
        columns = ", ".join(f"cells[{place + 1}]" for place in range(len(rows[0])))
        cells = f"""unnest(from_json({literal(text)}, '[["VARCHAR"]]'))"""
        con.execute(f"INSERT INTO {table} SELECT {columns} FROM (SELECT {cells} AS cells)")


def save(con: Connection, records: list[Record]) -> None:
    rows = [(r.step, r.run_id, r.seconds, r.skipped, json.dumps(_as_json(r))) for r in records]
    insert(con, "meta.steps (step, run_id, seconds, skipped, record)", rows)


def _as_json(record: Record) -> dict[str, Any]:
    outputs = [vars(output) | {"relation": _short(output.relation)} for output in record.outputs]
    return {
        "fingerprint": asdict(record.fingerprint),
        "outputs": outputs,
        "notes": record.notes,
        "section": record.section,
    }


def _short(relation: Relation) -> dict[str, Any] | str:
    """A fixed relation goes by its name. If its definition changes, so does the fingerprint, and the record is void."""
    return relation.name if relation.name in catalog() else vars(relation)


def _output(relation: dict[str, Any] | str, digest: str, rows: int | None) -> Output:
    if isinstance(relation, str):
        return Output(catalog().get(relation) or Relation(relation, "table", ""), digest, rows)
    columns = tuple(Column(*column) for column in relation["columns"])
    return Output(replace(Relation(**relation), columns=columns, reads=tuple(relation["reads"])), digest, rows)


def load(con: Connection, database: str) -> dict[str, Record]:
    """The records of an attached warehouse, by step. Without them every step runs again, and nothing else is lost."""
    try:
        query = f"SELECT step, run_id, seconds, skipped, record FROM {quote(database)}.meta.steps"
        rows = con.execute(query).fetchall()
    except duckdb.CatalogException:
        return {}
    records = {}
    for step, run_id, seconds, skipped, text in rows:
        kept = json.loads(text)
        outputs = [_output(**output) for output in kept["outputs"]]
        notes = [(subject, message) for subject, message in kept["notes"]]
        fingerprint, section = Fingerprint(**kept["fingerprint"]), kept.get("section", "")
        records[step] = Record(step, fingerprint, outputs, notes, skipped, seconds, run_id, section)
    return records
