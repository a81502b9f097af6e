"""Stop a refresh whose source has lost rows: a delivery may be half copied, or a drive not mounted."""

from collections.abc import Iterable

from comorbase.errors import SourceChanged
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


def check_rows(con: Connection, study: Study, gone: list[str]) -> None:
    query = "SELECT source, sum(rows_read) FROM {} GROUP BY source ORDER BY source"
    now = dict(con.execute(query.format(ROW_COUNTS)).fetchall())
    for source, before in con.execute(query.format(f"{PUBLISHED}.{ROW_COUNTS}")).fetchall():
        rows = now.get(source) or 0
        if rows < before * (1 - study.max_shrink) or (gone and rows < before and study.max_shrink < 1):
            cause = f" Missing: {', '.join(gone[:5])}." if gone else ""
            raise SourceChanged(f"The source of {source} has {rows:,} rows, and had {before:,}.{cause} {REMEDY}")
