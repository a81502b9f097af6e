"""Stop a refresh whose source has lost rows: a delivery may be half copied, or a drive not mounted."""

from collections.abc import Iterable

from comorbase.errors import SourceChanged
from comorbase.ingest.rules import LEFT_OUT, MERGED
from comorbase.study import Study
from comorbase.warehouse.context import PUBLISHED
from comorbase.warehouse.database import Connection
from comorbase.warehouse.fingerprints import BUILT_IN
from comorbase.warehouse.graph import ROW_COUNTS
from comorbase.warehouse.records import Record

REMEDY = "The warehouse is unchanged. Restore the source or, if this is meant, refresh with --allow-shrink."


def vanished(study: Study, published: Iterable[Record]) -> list[str]:
    """The source files that the published warehouse was built from and that are gone."""
    files = {path for record in published if record.step.startswith("ingest") for path in record.fingerprint.files}
    return sorted(path for path in files if not path.startswith(BUILT_IN) and not (study.folder / path).exists())


def _rows(con: Connection, catalog: str) -> dict[str, int]:
    """Rows read, less those that a query leaves out: a join that stops matching loses rows too."""
    query = f"""
        SELECT source, sum(rows) FROM (
            SELECT source, rows_read AS rows FROM {catalog}{ROW_COUNTS}
            UNION ALL SELECT source, -rows FROM {catalog}quality.rules WHERE rule IN (?, ?))
        GROUP BY source ORDER BY source"""
    return dict(con.execute(query, [LEFT_OUT, MERGED]).fetchall())


def check_rows(con: Connection, study: Study, gone: list[str]) -> None:
    now = _rows(con, "")
    for source, before in _rows(con, f"{PUBLISHED}.").items():
        rows = now.get(source) or 0
        if rows < before * (1 - study.max_shrink) or (gone and rows < before and study.max_shrink < 1):
            cause = f" Missing: {', '.join(gone[:5])}." if gone else ""
            raise SourceChanged(f"The source of {source} has {rows:,} rows, and had {before:,}.{cause} {REMEDY}")
