"""Run ingest alone, which is several times quicker than a whole refresh."""

from unittest import mock

import pytest

import comorbase
from comorbase.errors import UserError
from comorbase.warehouse import graph
from support import write_study

_whole_graph = graph.build_graph


def _ingest_graph(study):
    steps = _whole_graph(study)
    wanted = {step.name for step in steps if step.name.startswith(("ingest.", "core.", "quality."))}
    needed = graph.with_upstream(steps, wanted)
    return [step for step in steps if step.name in needed]


def run(study):
    with mock.patch.object(graph, "build_graph", _ingest_graph):
        comorbase.refresh(study, quiet=True)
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
