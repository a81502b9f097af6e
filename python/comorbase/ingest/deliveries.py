"""Several files for one table: parts, snapshots, appended deliveries and replacements."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from comorbase.errors import UserError
from comorbase.ingest.staged import FILE_SHIFT, MANY_FILES, Staged, missing_marks
from comorbase.readers.files import TableFile
from comorbase.readers.headers import fold
from comorbase.readers.paths import PARQUET
from comorbase.study.tables import IDS

REPLACED = "replaced by a later delivery"
ALIKE_BY_CHANCE = 10
"""So many rows may stand in two parts without a question."""
SAMPLED_ROWS = 1_000_000
"""About how many rows are compared to see whether parts repeat each other."""


def open_all(staged: Staged, groups: list[list[Path]], expected: Sequence[str]) -> list[list[TableFile]]:
    intake, section = staged.intake, staged.section
    if section.deliveries == "snapshot" and len(groups) > 1:
        groups = groups[-1:]
        intake.ctx.note(staged.table, f"Only the last snapshot is read: {intake.locator.name(groups[0][0])}.")

    stated = {each.encoding for each in getattr(intake.source, staged.table.partition("_")[0])}
    own = section.encoding if section.encoding in stated else None  # and not that of [source]
    many = sum(map(len, groups)) > MANY_FILES

    def opened(path: Path) -> TableFile:
        if many and path.suffix.lower() in PARQUET:
            return intake.reader.parquet_part(path, intake.locator.name(path), missing_marks(section))
        return intake.reader.open(
            path,
            expected,
            name=intake.locator.name(path),
            delimiter=section.delimiter,
            sheet=section.sheet,
            missing=missing_marks(section),
            encoding=intake.locator.encoding(path, own),
        )

    return [[opened(path) for path in group] for group in groups]


def _joined(values: Sequence[str]) -> str:
    return " || chr(31) || ".join(values)


def identity(staged: Staged, file: TableFile, found: Mapping[str, str]) -> dict[str, str]:
    """What settle() compares rows by: a hash of the whole row, one of its id, and its key where there is one.

    found has SQL for the text of each standard column that the file has.
    """
    if len(staged.deliveries) == 1:
        return {}
    section = staged.section
    by_name = sorted(range(len(file.columns)), key=lambda place: fold(file.columns[place]))
    cells = [f"coalesce({file.text(place)}, '')" for place in by_name if file.columns[place]]
    anchor = found.get("person_id") or found.get("stay_id") or file.text(by_name[0])
    columns = {"row_hash": f"hash({_joined(cells)})", "id_hash": f"hash(coalesce({anchor}, ''))"}
    default = [IDS[staged.table]] if staged.table in IDS else ["stay_id"] if section.deliveries == "replace" else []
    names = section.key or [name for name in default if not section.by_line and (name in found or file.match(name))]
    if section.deliveries == "replace" and not names and staged.table == "diagnoses":
        raise UserError(
            f'deliveries = "replace" needs a key, and {file.name} has no stay_id. Name the columns that a later '
            'delivery replaces by, such as key = ["person_id", "date"] in [source.diagnoses].'
        )
    if section.key and section.deliveries not in ("append", "replace"):
        raise UserError(f'[source.{staged.table}] has a key, so it needs deliveries = "append" or "replace".')
    asker = f"[source.{staged.table}] key names"
    key = [found.get(name) or file.value(file.need(name, asker)) for name in names]
    if section.deliveries in ("append", "replace"):
        columns["row_key"] = _joined(key) or "NULL::VARCHAR"
    return columns


def settle(staged: Staged) -> None:
    """Drop the rows that another delivery stands for."""
    if len(staged.deliveries) == 1:
        return
    if staged.section.deliveries in ("append", "replace"):
        _by_key(staged, staged.section.deliveries == "replace")
        _by_whole_row(staged)
    else:
        _as_parts(staged)


def _sizes(staged: Staged) -> list[int]:
    return [sum(file.rows for file in files) for files in staged.deliveries]


def _may_recur(staged: Staged, column: str) -> str:
    """The rows that could share this column with another delivery. Most of a large first delivery's cannot."""
    sizes = _sizes(staged)
    if 2 * max(sizes) < sum(sizes):
        return staged.view
    others = f"SELECT {column} FROM {staged.view} WHERE delivery <> {sizes.index(max(sizes))}"
    return f"(FROM {staged.view} SEMI JOIN {staged.intake.stored(staged.table, others)} USING ({column}))"


def _by_key(staged: Staged, replace: bool) -> None:
    rule = staged.intake.rules.drop(REPLACED if replace else "delivered before")
    staged.mark(f"""
        WITH live AS NOT MATERIALIZED (
            SELECT row_id, row_key, delivery FROM {_may_recur(staged, "row_key")} WHERE rule IS NULL),
        winners AS (
            SELECT row_key, {"max" if replace else "min"}(delivery) AS delivery
            FROM live GROUP BY row_key HAVING min(delivery) < max(delivery))
        SELECT row_id, {rule} AS rule FROM live JOIN winners USING (row_key) WHERE live.delivery <> winners.delivery""")


def _by_whole_row(staged: Staged) -> None:
    """A row with no key is kept as many times as the delivery that has it most often."""
    staged.mark(f"""
        WITH live AS NOT MATERIALIZED (
            SELECT row_id, id_hash, row_hash, delivery FROM {_may_recur(staged, "id_hash")}
            WHERE rule IS NULL AND row_key IS NULL),
        repeated AS (SELECT id_hash, row_hash FROM live GROUP BY ALL HAVING min(delivery) < max(delivery)),
        numbered AS (
            SELECT *, row_number() OVER (PARTITION BY id_hash, row_hash, delivery ORDER BY row_id) AS copy
            FROM live SEMI JOIN repeated USING (id_hash, row_hash))
        SELECT row_id, {staged.intake.rules.drop("delivered before")} AS rule FROM numbered
        QUALIFY delivery > min(delivery) OVER (PARTITION BY id_hash, row_hash, copy)""")


def _unsettled(staged: Staged, earlier: int, later: int, how: str) -> UserError:
    return UserError(
        f"{_pair(staged, earlier, later)} {how}. Set deliveries in [source] or "
        f'[source.{staged.table.partition("_")[0]}]: "snapshot" reads only the last file, "append" drops rows that '
        'were delivered before, "replace" lets later files correct earlier ones, and "parts" keeps every row.'
    )


def _question_shared_stays(staged: Staged, sampled: str) -> None:
    """Parts may split episodes, or the stay at which one ends and the next begins. More looks like a correction."""
    episodes = any(layout.episodes for layout in staged.intake.source.stays)
    if staged.table != "diagnoses" or "stay_id" not in staged.columns or episodes:
        return
    for first, last, _ in staged.ask(f"""
        SELECT first, last, count(*) AS stays FROM (
            SELECT min(delivery) AS first, max(delivery) AS last FROM {staged.view}
            WHERE rule IS NULL AND stay_id IS NOT NULL AND {sampled} GROUP BY id_hash, stay_id)
        WHERE first < last GROUP BY ALL HAVING stays > 1 OR last > first + 1 ORDER BY ALL LIMIT 1"""):
        raise _unsettled(staged, first, last, "have diagnoses of the same stays")


def question_conflicts(staged: Staged, conflicts: str) -> None:
    """`conflicts` has pairs of rows for one person or stay that disagree. In two files, one may correct the other."""
    files = f"SELECT DISTINCT row_id >> {FILE_SHIFT}, other >> {FILE_SHIFT} FROM {conflicts} ORDER BY ALL"
    for layout in staged.layouts or [staged]:
        if layout.section.deliveries is None and len(layout.deliveries) > 1:
            numbers = (number for number, own in enumerate(layout.deliveries) for _ in own)
            delivery = dict(zip(layout.numbers, numbers, strict=True))
            for pair in staged.ask(files):
                if len(both := sorted({delivery[file] for file in pair if file in delivery})) == 2:
                    raise _unsettled(layout, both[0], both[1], f"give one {IDS[staged.table]} different values")


def _pair(staged: Staged, earlier: int, later: int) -> str:
    return f"{staged.deliveries[earlier][0].name} and {staged.deliveries[later][0].name}"


def _as_parts(staged: Staged) -> None:
    """A copy of a whole file is dropped. Files that overlap in any other way may or may not be meant to."""
    # DuckDB applies a comparison before it works out the other columns, but not a remainder, which could fail.
    sampled = f"id_hash <= {(2**64 - 1) // (1 + sum(_sizes(staged)) // SAMPLED_ROWS)}::UBIGINT"
    overlaps = staged.ask(f"""
        WITH sampled AS (SELECT DISTINCT delivery, row_hash FROM {staged.view} WHERE rule IS NULL AND {sampled}),
        marked AS (SELECT *, min(delivery) OVER (PARTITION BY row_hash) AS earlier FROM sampled),
        sizes AS (SELECT delivery, count(*) AS size FROM sampled GROUP BY ALL),
        shared AS (SELECT earlier, delivery, count(*) AS shared FROM marked WHERE earlier < delivery GROUP BY ALL)
        SELECT earlier, shared.delivery, shared / least(a.size, b.size), shared
        FROM shared JOIN sizes a ON a.delivery = earlier JOIN sizes b ON b.delivery = shared.delivery
        ORDER BY 3 DESC, 1, 2""")
    copies = _drop_copies(staged) if overlaps else []
    if staged.section.deliveries is None and staged.table not in IDS:
        overlaps = [overlap for overlap in overlaps if overlap[1] not in copies]
        for earlier, later, share, rows in overlaps:
            if share >= 0.25 or rows > ALIKE_BY_CHANCE:
                raise _unsettled(staged, earlier, later, f"repeat each other in {share:.1%} of the smaller one's rows")
        _question_shared_stays(staged, sampled)
        for earlier, later, *_ in overlaps[:1]:
            told = _unsettled(staged, earlier, later, "have a few rows in common, which are kept twice")
            staged.intake.ctx.note(staged.table, str(told))


def _drop_copies(staged: Staged) -> list[int]:
    query = f"SELECT delivery, count(*), sum(row_hash) FROM {staged.view} WHERE rule IS NULL GROUP BY 1 ORDER BY 1"
    firsts: dict[tuple[int, int], int] = {}
    copies = [number for number, rows, total in staged.ask(query) if firsts.setdefault((rows, total), number) != number]
    if copies:
        rule = staged.intake.rules.drop("copy of an earlier file")
        staged.apply(f"CASE WHEN delivery IN ({', '.join(map(str, copies))}) THEN {rule} END")
    return copies
