"""Stop a refresh whose source has lost rows: a delivery may be half copied, or a drive not mounted."""

from collections.abc import Iterable

from comorbase.engine.context import PUBLISHED
from comorbase.engine.fingerprints import BUILT_IN
from comorbase.engine.graph import ROW_COUNTS
from comorbase.engine.planning import Plan
from comorbase.engine.records import Record
from comorbase.errors import SourceChanged
from comorbase.readers.rules import LEFT_OUT, MERGED, OPT_OUT_LIST, OPTED_OUT, REPAIRED
from comorbase.study import Study
from comorbase.warehouse.database import Connection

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


def _opt_outs(con: Connection, catalog: str) -> int:
    query = f"SELECT coalesce(sum(rows), 0) FROM {catalog}quality.files WHERE source = ?"
    return con.execute(query, [OPT_OUT_LIST]).fetchall()[0][0]


def _withheld(con: Connection, catalog: str) -> int:
    query = f"SELECT coalesce(sum(rows), 0) FROM {catalog}quality.rules WHERE rule = ?"
    return con.execute(query, [OPTED_OUT]).fetchall()[0][0]


def _usable(con: Connection, catalog: str) -> dict[str, int]:
    """Rows kept, and those that only an opt-out removes."""
    query = f"""
        SELECT source, sum(rows) FROM (
            SELECT source, rows_kept AS rows FROM {catalog}{ROW_COUNTS}
            UNION ALL SELECT source, rows FROM {catalog}quality.rules WHERE rule = ?)
        GROUP BY source ORDER BY source"""
    return dict(con.execute(query, [OPTED_OUT]).fetchall())


def check(con: Connection, plan: Plan, finished: Iterable[Record]) -> None:
    """Compare the file being built, in which these steps are finished, with the published one."""
    study, old = plan.study, f"{PUBLISHED}."
    gone = vanished(study, plan.published.values())
    cause = f" Missing: {', '.join(gone[:5])}." if gone else ""

    def shrank(rows: int, before: int) -> bool:
        return rows < before * (1 - study.max_shrink) or (bool(gone) and rows < before and study.max_shrink < 1)

    now = _rows(con, "")
    for source, before in _rows(con, old).items():
        if shrank(rows := now.get(source) or 0, before):
            raise SourceChanged(f"The source of {source} has {rows:,} rows, and had {before:,}.{cause} {REMEDY}")
    if _settings(finished) == _settings(plan.published.values()):  # a new setting may be meant to drop rows
        now = _usable(con, "")
        for source, before in _usable(con, old).items():
            if (rows := now.get(source, 0)) < before * (1 - study.max_shrink):
                raise SourceChanged(
                    f"The source of {source} has {rows:,} usable rows, and had {before:,}. The rules that drop the "
                    f"rest: {_dropping(con, source)}. {REMEDY}"
                )
    if study.source.opt_out and shrank(rows := _opt_outs(con, ""), before := _opt_outs(con, old)):
        raise SourceChanged(
            f"{study.source.opt_out.name} lists {rows:,} opt-outs, and listed {before:,}, so persons who had opted out "
            f"may be back.{cause} {REMEDY}"
        )
    purged = max(sum(_rows(con, old).values()) - sum(_rows(con, "").values()), 0)  # by the registry itself
    if study.source.opt_out and shrank((rows := _withheld(con, "")) + purged, before := _withheld(con, old)):
        raise SourceChanged(
            f"{study.source.opt_out.name} matches {rows:,} rows of the source, and matched {before:,}. If the ids have "
            f"changed their form, persons who had opted out are back. {REMEDY}"
        )


def _settings(records: Iterable[Record]) -> dict[str, object]:
    return {record.step: record.fingerprint.settings for record in records if record.step == "ingest.load"}


def _dropping(con: Connection, source: str) -> str:
    query = "SELECT rule, rows FROM quality.rules WHERE source = ? AND action <> ? ORDER BY rows DESC, rule LIMIT 3"
    return "; ".join(f"{rule} ({rows:,})" for rule, rows in con.execute(query, [source, REPAIRED]).fetchall())
