"""The rows that a user's query leaves out are counted, or the refresh says that they cannot be."""

from types import SimpleNamespace

import duckdb
import pytest
from ingesting import ingest, rows, rules

from comorbase.errors import SourceChanged
from comorbase.ingest.left_out import QueryInput, account_for_query
from comorbase.ingest.staged import FILE_SHIFT
from comorbase.readers.rules import LEFT_OUT, MERGED

FILES = {
    "coded": "contact,code,kind\na,I50,A\na,E11,B\na,E11,B\nb,J44,A\nb,C50,H\nlost,N18,A\n",
    "contacts": "contact,person_id,date\na,1,2019-01-10\nb,2,2019-02-10\nunused,3,2019-03-10\n",
    "older": "contact,code,kind\nb,I21,A\nb,I20,H\n",
}
JOINED = "SELECT person_id, date, code FROM contacts JOIN coded USING (contact)"


def accounted(query):
    """The rules and notes for a query on FILES, without a refresh around it."""
    con, found, notes, inputs = duckdb.connect(), {}, [], {}
    for number, (name, text) in enumerate(FILES.items()):
        header, *lines = text.split()
        values = ", ".join(str((*line.split(","), (number << FILE_SHIFT) + n)) for n, line in enumerate(lines))
        con.execute(f"CREATE TABLE raw_{name} AS FROM (VALUES {values}) t({header}, row_id)")
        con.execute(f"CREATE VIEW {name} AS SELECT {header} FROM raw_{name}")
        inputs[name] = QueryInput(name, f"{header} FROM raw_{name}", range(number, number + 1), len(lines), {})
    con.execute(f"CREATE TABLE result AS {query}")
    ctx = SimpleNamespace(
        note=lambda _, text: notes.append(text),
        write=lambda table, written: found.update({row["rule"]: row["rows"] for row in written if "rule" in row}),
    )
    intake = SimpleNamespace(ctx=ctx, stored=lambda _, sql: con.execute(f"CREATE TABLE traces AS {sql}") and "traces")
    staged = SimpleNamespace(intake=intake, table="diagnoses", ask=lambda sql: con.execute(sql).fetchall())
    account_for_query(staged, query, inputs, "result")
    return found.get(LEFT_OUT, 0), found.get(MERGED, 0), " ".join(notes)


@pytest.mark.parametrize(
    ("query", "left_out", "merged"),
    [
        ("FROM coded", 0, 0),
        ("SELECT *, lower(kind) AS k FROM coded WHERE k = 'a'", 3, 0),
        ("SELECT * EXCLUDE (kind) FROM coded WHERE false", 6, 0),
        (JOINED, 1, 0),
        (JOINED + " WHERE kind <> 'H'", 2, 0),
        ("SELECT d.*, c.date FROM coded d LEFT JOIN contacts c ON c.contact = d.contact", 0, 0),
        ("FROM contacts c JOIN coded d USING (contact) SELECT c.date, d.code WHERE kind = 'A'", 4, 0),
        ("FROM (SELECT contact FROM coded GROUP BY 1) JOIN contacts USING (contact)", 1, 0),
        ("FROM coded NATURAL JOIN contacts", 1, 0),
        ("SELECT coded.code FROM coded, contacts WHERE coded.contact = contacts.contact", 1, 0),
        ("FROM coded ANTI JOIN older USING (contact)", 2, 0),
        ("FROM coded WHERE contact IN (SELECT contact FROM contacts)", 1, 0),
        ("SELECT DISTINCT * FROM coded WHERE kind <> 'H'", 1, 1),
        ("SELECT DISTINCT ON (contact) * FROM coded ORDER BY contact, code", 3, 0),
        ("FROM coded QUALIFY row_number() OVER (PARTITION BY contact ORDER BY code) = 1", 3, 0),
        ("SELECT code, count(*) OVER () FROM coded ORDER BY code LIMIT 4", 2, 0),
        ("SELECT contact, min(code) FROM coded GROUP BY ALL HAVING count(*) > 1", 1, 3),
        ("SELECT contact, unnest([code, kind]) FROM coded WHERE kind = 'A'", 3, 0),
        ("SELECT part FROM coded, unnest([code, kind]) t(part) WHERE part LIKE '___' AND kind = 'A'", 3, 0),
        ("FROM coded WHERE kind = 'A' UNION ALL FROM older WHERE kind = 'A'", 4, 0),
        ("FROM coded WHERE kind = 'A' UNION ALL BY NAME SELECT code FROM coded WHERE kind = 'B'", 1, 0),
        ("SELECT kind FROM coded UNION SELECT kind FROM older", 0, 5),
        (
            "WITH a AS (FROM coded UNION ALL FROM older), b AS (FROM a WHERE kind = 'A') FROM contacts NATURAL JOIN b",
            5,
            0,
        ),
        ("WITH coded AS (FROM coded WHERE kind = 'A') FROM coded", 3, 0),
        ("WITH kinds(kind) AS (VALUES ('A'), ('B')) FROM kinds JOIN coded USING (kind)", 1, 0),
        ("FROM coded JOIN (VALUES ('A')) kinds(kind) USING (kind)", 3, 0),
        ("FROM contacts LEFT JOIN (SELECT contact, min(code) FROM coded GROUP BY 1) USING (contact)", 0, 0),
    ],
)
def test_rows_are_counted_through_any_usual_query(query, left_out, merged):
    *counts, notes = accounted(query)
    assert counts == [left_out, merged] and "cannot be counted" not in notes


@pytest.mark.parametrize(
    ("query", "cause"),
    [("FROM coded EXCEPT FROM older", "EXCEPT"), ("FROM (UNPIVOT coded ON code, kind)", "PIVOT or UNPIVOT")],
)
def test_what_cannot_be_counted_is_said(query, cause):
    *counts, notes = accounted(query)
    assert counts == [0, 0] and f"cannot be counted, since it has {cause}" in notes and "coded has 6 rows" in notes


def test_rows_read_are_those_of_the_file_and_a_join_that_stops_matching_is_a_shrink(tmp_path):
    query = JOINED.replace("SELECT", "SELECT DISTINCT").replace("FROM contacts", "FROM 'contacts.csv'")
    source = f"diagnoses.query = \"{query} WHERE kind <> 'H' -- no referrals\""
    with ingest(tmp_path, source, {"coded.csv": FILES["coded"] + ",,\n"}, contacts=FILES["contacts"]) as con:
        assert rows(con, "SELECT rows_read, rows_kept, rows_dropped FROM quality.tables") == [(7, 3, 4)]
        assert rules(con, "diagnoses") == {LEFT_OUT: 2, MERGED: 1, "empty row": 1}
        assert rows(con, "SELECT count(*) FROM meta.notes WHERE message LIKE '%1 of the 3 rows of contacts%'") == [(1,)]
    with pytest.raises(SourceChanged, match="has 2 rows, and had 4"):
        ingest(tmp_path, source, contacts=FILES["contacts"].replace("a,1", "A,1"))
