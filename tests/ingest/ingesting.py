"""Run ingest alone, and check that every row is accounted for."""

import pytest

import comorbase
from comorbase.errors import UserError
from comorbase.study.tables import LIVES
from support import write_study


def run(study):
    comorbase.refresh(study, select=["ingest", "core", "quality"], quiet=True)
    return comorbase.connect(study)


def ingest(folder, source="", files=None, **tables):
    """source is what follows path in [source]. files maps paths below data/ to their exact text or bytes."""
    study = write_study(folder, f'[source]\npath = "data"\n{source}', **tables)
    for name, content in (files or {}).items():
        path = folder / "data" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    con = run(study)
    unbalanced = "SELECT * FROM quality.tables WHERE rows_read <> rows_kept + rows_rejected + rows_dropped"
    assert rows(con, unbalanced) == []
    for source_name, records, rejected in rows(con, "SELECT source, records, rows_rejected FROM quality.tables"):
        assert rows(con, f"SELECT count(*) FROM quality.rejects WHERE source = '{source_name}'") == [(rejected,)]
        if source_name in LIVES:
            continue
        [(stored,)] = rows(con, f"SELECT count(*) FROM core.{source_name}")
        assert stored == records or "unknown_persons" in source
    return con


def refusal(folder, source="", files=None, **tables):
    with pytest.raises(UserError) as caught:
        ingest(folder, source, files, **tables)
    return str(caught.value)


def rows(con, query):
    """Sorted rows, with dates as text."""
    found = [tuple(str(v) if hasattr(v, "isoformat") else v for v in row) for row in con.execute(query).fetchall()]
    return sorted(found, key=lambda row: [(value is not None, value) for value in row])


def rules(con, source):
    return dict(rows(con, f"SELECT rule, rows FROM quality.rules WHERE source = '{source}'"))
