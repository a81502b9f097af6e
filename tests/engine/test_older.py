from dataclasses import replace

from comorbase.modeling.catalog import Column, Relation, catalog
from comorbase.warehouse import older


def test_what_a_warehouse_lacks_is_supplied_and_its_results_stay(built_once, monkeypatch):
    members, count = catalog()["cohorts.members"], Column("n", "BIGINT", "")
    later = [
        replace(members, version=99, columns=(*members.columns, Column("arm", "VARCHAR", ""))),
        replace(catalog()["quality.tables"], version=99, sql="SELECT 1"),
        Relation("later.results", "table", "", (count,), version=1),
        Relation(
            "later.sizes",
            "view",
            "",
            (count,),
            "SELECT count(*) - count(arm) AS n FROM cohorts.members, store.source UNION ALL FROM later.results",
            ("cohorts.members", "store.source", "later.results"),
            version=1,
        ),
    ]
    monkeypatch.setattr(older, "catalog", lambda: catalog() | {relation.name: relation for relation in later})
    with older.connect_as_today(built_once) as con:
        [(entries,)] = con.execute("SELECT count(*) FROM warehouse.cohorts.members").fetchall()
        assert entries and con.execute("FROM later.sizes").fetchall() == [(entries,)]
        assert con.execute("SELECT sum(rows_read) FROM quality.tables").fetchall() == [(200,)]
