import duckdb
import pytest
import toy
from toy import add_views, by_hand

import comorbase
from comorbase.engine.users.queries import user_steps
from comorbase.errors import UserError

BY_HAND = """
CREATE SCHEMA "my work";
CREATE TYPE verdict AS ENUM ('yes', 'no');
CREATE SEQUENCE numbers;
CREATE TABLE "my work".z_reviewers (name VARCHAR PRIMARY KEY);
CREATE TABLE "my work".reviews (
    id INTEGER DEFAULT nextval('numbers'), reviewer VARCHAR REFERENCES "my work".z_reviewers (name),
    said verdict, twice INTEGER AS (id * 2)
);
INSERT INTO "my work".z_reviewers VALUES ('a');
INSERT INTO "my work".reviews (reviewer, said) VALUES ('a', 'yes');
COMMENT ON TABLE "my work".reviews IS 'Chart reviews';
CREATE TABLE wards (id INTEGER PRIMARY KEY, part_of INTEGER REFERENCES wards (id));
INSERT INTO wards VALUES (2, NULL);
INSERT INTO wards VALUES (1, 2);
CREATE TABLE cohorts.chosen AS SELECT 'p1' AS person_id;
CREATE VIEW persons_now AS SELECT count(*) AS n FROM core.persons;
CREATE MACRO first_persons(n) AS TABLE FROM core.persons ORDER BY person_id LIMIT n;
"""


def refresh(folder):
    comorbase.refresh(folder, quiet=True)
    return comorbase.connect(folder, functions=False)


def test_what_users_made_by_hand_survives_every_refresh(folder):
    add_views(folder, mine="SELECT 7 AS n")
    refresh(folder).close()
    by_hand(folder, BY_HAND + "CREATE VIEW on_a_file AS FROM views.mine")
    for rows in (400, 800):
        refresh(toy.study(folder, rows=rows)).close()
    assert by_hand(folder, 'FROM "my work".reviews') == [(1, "a", "yes", 2)]
    assert by_hand(folder, "SELECT comment FROM duckdb_tables() WHERE table_name = 'reviews'") == [("Chart reviews",)]
    assert by_hand(folder, "FROM wards ORDER BY id") == [(1, 2), (2, None)]
    assert by_hand(folder, "SELECT nextval('numbers')") == [(2,)]
    assert by_hand(folder, "FROM persons_now")[0][0] > 150
    assert by_hand(folder, "SELECT count(*) FROM first_persons(2), cohorts.chosen, on_a_file") == [(2,)]


def test_files_in_views_join_the_graph(folder):
    by_hand(folder, "CREATE TABLE weights AS SELECT 2 AS weight")
    (folder / "labels.csv").write_text("label\nold\n")
    add_views(
        folder,
        a_total="-- Weighted persons.\n-- stored\nSELECT n * weight AS total FROM paper.counts, weights; -- done",
        labels="FROM 'labels.csv'",
        **{"paper.counts": "SELECT count(*) AS n FROM core.persons"},
    )
    with refresh(folder) as con:
        [(persons,)] = con.execute("FROM paper.counts").fetchall()
        assert con.execute("FROM views.a_total").fetchall() == [(2 * persons,)]
        listed = "SELECT kind, description, upstream FROM meta.views WHERE name = 'views.a_total'"
        assert con.execute(listed).fetchall() == [("table", "Weighted persons.", ["paper.counts", "main.weights"])]
    assert not comorbase.refresh(folder, quiet=True).published
    by_hand(folder, "UPDATE weights SET weight = 3")
    (folder / "labels.csv").write_text("label\nnew\n")
    with refresh(folder) as con:
        assert con.execute("FROM views.a_total, views.labels").fetchall() == [(3 * persons, "new")]
    (folder / "views" / "labels.sql").unlink()
    with refresh(folder) as con, pytest.raises(duckdb.CatalogException):
        con.execute("FROM views.labels")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a": "FROM views.b", "b": "FROM views.a"}, "circle: views.a reads views.b reads views.a"),
        ({"a": "DROP TABLE store.persons"}, "views/a.sql must hold one SELECT"),
        ({"a": "SELECT FROM WHERE"}, "views/a.sql: Parser Error"),
        ({"store.persons": "SELECT 1"}, "comorbase makes store.persons itself"),
    ],
)
def test_a_mistake_in_a_file_is_explained(folder, files, message):
    add_views(folder, **files)
    with pytest.raises(UserError, match=message):
        refresh(folder)


def test_a_hand_made_table_is_never_replaced_by_a_file(folder):
    by_hand(folder, "CREATE SCHEMA views; CREATE TABLE views.mine AS SELECT 1 AS n")
    add_views(folder, mine="SELECT 2 AS n")
    with pytest.raises(UserError, match="made by hand"):
        refresh(folder)
    assert by_hand(folder, "FROM views.mine") == [(1,)]


def test_what_cannot_be_carried_over_stops_the_refresh_with_a_message(folder):
    by_hand(folder, "CREATE MACRO one() AS 1; CREATE TABLE mine (n INTEGER DEFAULT one())")
    add_views(folder, other="SELECT 2 AS n")
    with pytest.raises(UserError, match="made by hand in the warehouse cannot be copied"):
        refresh(folder)


def test_a_semicolon_in_text_does_not_end_the_query(tmp_path):
    add_views(tmp_path, a="SELECT 'æ;' AS x;\n")
    assert user_steps(tmp_path, ())[0].relation.sql == "SELECT 'æ;' AS x"
