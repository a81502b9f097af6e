import re

import duckdb
import ibis
import pytest
from ibis import _

from comorbase.assets import MODELS
from comorbase.modeling.catalog import catalog, parse, render
from comorbase.modeling.compiler import compile_models
from comorbase.modeling.lineage import files_named, tables_read
from comorbase.modeling.readable import to_sql


def test_the_checked_in_sql_is_what_the_models_compile_to():
    compiled = compile_models(MODELS.rglob("*.py"))
    drifted = [name for name in compiled.keys() | catalog().keys() if compiled.get(name) != catalog().get(name)]
    assert not drifted, "run: python -m comorbase.modeling.compiler"


def test_every_query_is_short_and_has_telling_names():
    assert not [name for name, relation in catalog().items() if re.search(r"\bt\d+\b", relation.sql)]
    long = [name for name, relation in catalog().items() if len(relation.sql.splitlines()) > 100]
    assert not long, "split these into views"


TEXT = 'it\'s (  \n THEN "t0".x ), a AS (\n'
ROWS = [(1, 5, "a"), (1, 7, TEXT), (2, 3, None), (3, None, "a"), (3, 9, "b"), (3, 9, "b")]
PEOPLE = ibis.table({"id": "int64", "t1": "int64", "Odd name": "string"}, name="people")
SHADOWED = ibis.table({"id": "int64"}, name="people_by_id")
OTHER = PEOPLE.view()
QUERIES = {
    "text": PEOPLE.mutate(same=_["Odd name"] == TEXT, text=ibis.literal(TEXT)).drop("t1", "id"),
    "brackets": PEOPLE.select(
        a=_.id - (_.t1 - 1), b=_.id / (_.t1 * 2), c=(_.id + 1) * _.t1, d=(_.id > 1) == (_.t1 > 4), e=_.id * (_.t1 % 2)
    ),
    "logic": PEOPLE.filter((_.id == 1) | (_.id == 3), ~((_.t1 > 6) & (_.id > 1))).group_by("id").agg(n=_.count()),
    "constant in an outer join": PEOPLE.left_join(SHADOWED.mutate(mark=ibis.literal("x")), "id").select("t1", "mark"),
    "filter in an outer join": PEOPLE.left_join(OTHER.filter(_.t1 > 6), "id").select("id", "t1_right"),
    "step named as a table": PEOPLE.group_by("id").agg(n=_.count()).join(SHADOWED, "id"),
    "correlated": PEOPLE.filter(OTHER.filter(OTHER.id == PEOPLE.id, OTHER.t1 > PEOPLE.t1).count() > 0),
    "exists": PEOPLE.filter(((OTHER.id == PEOPLE.id) & (OTHER.t1 > PEOPLE.t1)).any()),
    "in a step, twice": PEOPLE.filter(_.id.isin(OTHER.filter(_.t1 > 6).id), (_.t1 - 4).isin(OTHER.filter(_.t1 > 6).id)),
    "unread unnest": PEOPLE.select("id", x=ibis.array([1, 2]).unnest()).group_by("id").agg(n=_.count()),
    "unread distinct": PEOPLE.distinct().group_by("id").agg(n=_.count()),
    "sets": PEOPLE.union(PEOPLE.union(PEOPLE, distinct=True)).difference(PEOPLE.filter(_.id == 2), distinct=False),
    "limit in a union": PEOPLE.order_by("id", "t1").limit(2).union(PEOPLE.filter(_.id == 3)),
    "result named as a column": PEOPLE.filter(ibis.rank().over(order_by=_.id) < 2).select(id=-_.id),
    "named step": PEOPLE.mutate(twice=_.id * 2).alias("doubled").filter(_.twice > 2).select("twice"),
}


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_readable_sql_gives_the_rows_of_the_sql_that_ibis_writes(query):
    with duckdb.connect() as con:
        con.execute('CREATE TABLE people (id BIGINT, t1 BIGINT, "Odd name" TEXT)')
        con.executemany("INSERT INTO people VALUES (?, ?, ?)", ROWS)
        con.execute("CREATE TABLE people_by_id AS SELECT unnest([1, 2]) AS id")
        ours, theirs = (con.sql(sql) for sql in (to_sql(query), str(ibis.to_sql(query, dialect="duckdb"))))
        assert (ours.columns, ours.types) == (theirs.columns, theirs.types)
        assert sorted(map(repr, ours.fetchall())) == sorted(map(repr, theirs.fetchall())) != []


def test_a_model_can_name_a_step():
    assert to_sql(QUERIES["named step"]).startswith("WITH doubled AS (")


def test_a_file_reads_back_as_written():
    assert all(parse(render(relation)) == relation for relation in catalog().values())


def test_lineage_leaves_out_with_clauses_functions_and_files():
    sql = """WITH a AS (FROM core.persons) SELECT * FROM a, range(3), mine, 'x.csv', read_csv('y.csv', delim = ';'),
        read_parquet(['z/*.parquet']) WHERE 1 IN (SELECT 1 FROM "cohorts".members)"""
    assert tables_read(sql) == ("cohorts.members", "core.persons", "mine")
    assert sorted(files_named(sql)) == ["x.csv", "y.csv", "z/*.parquet"]
