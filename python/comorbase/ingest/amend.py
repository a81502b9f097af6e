"""After a delivery, link, check and store only the rows of the persons whom it touches.

A person's stays and events follow from that person's own cleaned rows, birth and death. Persons are hashed into lots,
and each lot has a digest of all that. Where it is as at the last refresh, the stored rows stay. So it does not matter
how the source changed: a file may be added, replaced or withdrawn, or be read in another way.

A row's owner is a hash of its person_id or, where it names no person, an odd one of its stay_id. An owner of a row that
was rejected or repaired is checked at every refresh, since that verdict can depend on other persons' rows.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

import ibis.expr.types as ir
import numpy as np
import pyarrow as pa
from duckdb.func import PythonUDFType

from comorbase.engine.fingerprints import digest
from comorbase.engine.steps import StartAfresh
from comorbase.ingest.staged import Intake, Staged
from comorbase.models.shared.expressions import STAYS_PER_PERSON
from comorbase.study.tables import EVENTS, TABLES

LOTS, TROUBLED = "work.ingest_lots", "work.ingest_troubled"
LINKED = ("stays", *EVENTS)
LOT_MASK = 2**19 - 1
MOST_DEAD = 0.25
"""A deleted row keeps its place in the file. Past this share of them, the tables are written anew."""


_OF_PERSON = f"(hash(person_id) & {2**64 - 2}::UBIGINT)"
_OF_STAY = "(hash(stay_id::VARCHAR) | 1::UBIGINT)"


def _owner(staged: Staged) -> str:
    if "stay_id" not in staged.columns or staged.table == "stays":
        return _OF_PERSON
    return f"CASE WHEN person_id IS NULL THEN {_OF_STAY} ELSE {_OF_PERSON} END"


def _lot(owner: str) -> str:
    return f"({owner} & {LOT_MASK}::UBIGINT)"


class Amendment:
    """Making one narrows the staged tables to the rows that have to be checked, and deletes what they replace."""

    def __init__(self, intake: Intake, tables: Mapping[str, Staged], people: str, conditions: object) -> None:
        """`conditions` is whatever else decides how all rows are stored."""
        self.intake, self.ctx, self.con, self.people = intake, intake.ctx, intake.con, people
        # Events with further columns are stored twice, and the second table is written whole.
        # Under Spark, the digests would take every row through this machine.
        linked = () if self.ctx.on_spark else LINKED
        self.tables = {t: tables[t] for t in linked if t in tables and (t == "stays" or not tables[t].extras)}
        self.touched = ""
        """The table of the persons whose rows are stored anew. Empty where that is everyone."""
        self._lots = self._digests(conditions)
        if self.ctx.amending:
            self._keep_the_settled()
        self._narrowed = {table: staged.view for table, staged in self.tables.items()}
        kept = ("stays", *self.tables) if self.touched else ()
        for table in ("persons", *(table for table in LINKED if table not in kept)):
            self.con.execute(f"TRUNCATE store.{table}")
        self.con.execute(f"TRUNCATE {LOTS}; TRUNCATE {TROUBLED}")
        if self.ctx.amending:
            self.con.execute("CHECKPOINT")  # or the freed blocks could not be used again
        self.ctx.write(LOTS, f"FROM {self._lots}")

    def _digests(self, conditions: object) -> str:
        parts = [(_OF_PERSON, "birth_date, birth_year, death_date", self.people)]
        for staged in self.tables.values():
            # The owner stands for person_id, and meaning for the coded columns. Dates may have become a sequence.
            content = {*staged.columns, "meaning", "comparator", "sequence"} - {"person_id"}
            own = ", ".join(sorted(content & self.ctx.columns(staged.view).keys()))
            parts.append((_owner(staged), own, f"{staged.view} WHERE rule IS NULL"))
        sums = " UNION ALL ".join(
            f"""SELECT {_lot("owner")} AS lot, hash({part}, sum(hash(hash(owner, {own})))) AS part
                FROM (SELECT {owner} AS owner, * FROM {rows}) GROUP BY 1"""
            for part, (owner, own, rows) in enumerate(parts)
        )
        salt = digest(repr([conditions, [(table, sorted(staged.columns)) for table, staged in self.tables.items()]]))
        total = f"hash('{salt}', sum(hash(part)))"
        return self.intake.stored("amend", f"SELECT lot, {total} AS digest FROM ({sums}) GROUP BY 1")

    def _keep_the_settled(self) -> None:
        stored, ask = self.intake.stored, self.ctx.rows
        moves = f"""
            SELECT was.person_key AS old, now.person_key AS new
            FROM store.persons was LEFT JOIN {self.people} now USING (person_id) WHERE old IS DISTINCT FROM new"""
        moves = stored("amend", moves)
        indexes = "SELECT 1 FROM duckdb_indexes() WHERE schema_name = 'store' AND database_name = current_database()"
        if ask(f"SELECT 1 FROM {moves} WHERE new IS NULL LIMIT 1") or ask(indexes):
            raise StartAfresh
        changed = f"""
            SELECT lot FROM {LOTS} was FULL JOIN {self._lots} now USING (lot)
            WHERE was.digest IS DISTINCT FROM now.digest"""
        changed = stored("amend", changed)

        def among(owner: str, owners: str) -> str:
            return f"({_lot(owner)} IN (FROM {changed}) OR {owner} IN (FROM {owners}))"

        through_stays = bool(ask(f"FROM (SELECT lot FROM {LOTS} UNION ALL FROM {changed}) WHERE lot % 2 = 1 LIMIT 1"))
        by_stay = f" OR person_key IN (SELECT person_key FROM store.stays WHERE {among(_OF_STAY, TROUBLED)})"
        before = f"SELECT person_key, person_id FROM store.persons WHERE {among(_OF_PERSON, TROUBLED)}"
        before = stored("amend", before + by_stay * (through_stays and "stays" in self.tables))
        if self._share_dead(before) > MOST_DEAD:
            return
        owners = stored("amend", f"FROM {TROUBLED} UNION SELECT {_OF_PERSON} FROM {before}")
        self.touched = stored("amend", f"SELECT person_key FROM {self.people} WHERE {among(_OF_PERSON, owners)}")
        for table, staged in self.tables.items():
            staged.whole = staged.view
            staged.select(f"FROM {staged.view} WHERE rule IS NOT NULL OR {among(_owner(staged), owners)}", stored=True)
            if table == "stays" and through_stays:
                old = f"SELECT {_OF_STAY} FROM store.stays SEMI JOIN {before} USING (person_key)"
                new = f"SELECT {_OF_STAY} FROM {staged.view} WHERE rule IS NULL"
                self.con.execute(f"INSERT INTO {owners} {old} UNION {new}")
        for table in dict.fromkeys(("stays", *self.tables)):
            self.con.execute(f"DELETE FROM store.{table} WHERE person_key IN (SELECT person_key FROM {before})")
            self._renumber(table, "person_key", moves)
        self._count_the_settled()

    def _share_dead(self, before: str) -> float:
        """Of the diagnoses, once these persons' rows are deleted."""
        [(share,)] = self.ctx.rows(f"""
            SELECT (1 - (SELECT count(*) FROM store.diagnoses) / greatest(estimated_size, 1))
                + (SELECT count(*) FROM {before}) / (SELECT count(*) FROM store.persons)
            FROM duckdb_tables()
            WHERE (database_name, schema_name, table_name) = (current_database(), 'store', 'diagnoses')""")
        return share

    def _count_the_settled(self) -> None:
        for table, staged in self.tables.items():
            if table == "stays":
                staged.settled = Counter({None: self.ctx.rows("SELECT count(*) FROM store.stays")[0][0]})
            else:
                again = dict(staged.ask(f"SELECT cell, count(*) FROM {staged.view} WHERE is_data GROUP BY 1"))
                staged.settled = staged.rows_by_cell - Counter(again)

    def _renumber(self, table: str, column: str, moves: str) -> None:
        """Keys follow the order of the ids, as in a first refresh. Only their columns are written again."""
        old, new = self.ctx.arrays(f"SELECT old, new FROM {moves}").values()
        if not len(old):
            return
        shifts = np.zeros(old.max() + 2, np.int32)
        shifts[old] = new - old

        def moved(keys: pa.Array) -> pa.Array:
            own = keys.to_numpy()
            return pa.array(own + shifts.take(own, mode="clip"))

        alter = f"ALTER TABLE store.{table} ALTER"
        self.con.create_function("moved", moved, ["INTEGER"], "INTEGER", type=PythonUDFType.ARROW)
        try:
            self.con.execute(f"{alter} {column} TYPE INTEGER USING moved({column})")
        finally:
            self.con.remove_function("moved")
        if column == "person_key" and "stay_id" in TABLES[table]:
            own = f"person_key::BIGINT * {STAYS_PER_PERSON} + stay_key % {STAYS_PER_PERSON}"
            self.con.execute(f"{alter} stay_key TYPE BIGINT USING {own}")
        self.con.execute("CHECKPOINT")  # a log that calls the function could not be replayed

    def store_codes(self, codes: Sequence[Mapping[str, object]]) -> None:
        """Put these in the place of the codes of the last refresh."""
        before = self.intake.stored("amend", "FROM store.codes")
        self.con.execute("TRUNCATE store.codes")
        self.ctx.write("store.codes", codes)
        if self.touched:
            moves = f"""(
                SELECT was.code_key AS old, now.code_key AS new
                FROM {before} was JOIN store.codes now USING (system, code) WHERE old <> new)"""
            self._renumber("diagnoses", "code_key", moves)

    def own(self, table: str) -> ir.Table:
        """A stored table's rows of the persons who are stored anew."""
        rows = self.ctx.table(f"store.{table}")
        return rows.semi_join(self.ctx.table(self.touched), "person_key") if self.touched else rows

    def note_troubles(self, staged: Staged, checked: str) -> None:
        """Remember the owners of the rows that were rejected or repaired."""
        if staged.table in self.tables and staged.troubled:
            faulty = f"SELECT row_id FROM {checked} WHERE {staged.troubled}"
            rows = f"(FROM {self._narrowed[staged.table]} WHERE rule IS NULL) SEMI JOIN ({faulty}) USING (row_id)"
            self.ctx.write(TROUBLED, f"SELECT {_owner(staged)} AS owner FROM {rows} EXCEPT FROM {TROUBLED}")
