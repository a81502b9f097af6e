"""What must hold for every view, on the demo, in which every analysis has results."""

import shutil

import duckdb
import pytest

import comorbase
from comorbase.modeling.catalog import catalog, own_inputs


@pytest.fixture(scope="module")
def bare(demo, tmp_path_factory):
    """The warehouse renamed, away from its sources, in a client that knows nothing of comorbase."""
    path = shutil.copy(demo / "warehouse.duckdb", tmp_path_factory.mktemp("moved") / "sent to a colleague.db")
    return duckdb.connect(path, read_only=True, config={"enable_external_access": False})


def test_every_view_answers_from_a_bare_client(bare):
    for (name,) in bare.execute("SELECT name FROM meta.views WHERE kind <> 'macro'").fetchall():
        bare.execute(f"FROM {name} LIMIT 1").fetchall()
    assert bare.execute("SELECT step, skipped FROM meta.steps WHERE skipped IS NOT NULL").fetchall() == []


def test_every_view_and_column_has_a_comment(bare):
    query = """SELECT schema_name, table_name, column_name FROM duckdb_columns()
        WHERE NOT internal AND (coalesce(comment, '') = '' OR comment LIKE '%as the query gives it.')
        UNION ALL SELECT schema_name, view_name, '' FROM duckdb_views() WHERE NOT internal AND comment IS NULL
        UNION ALL SELECT schema_name, table_name, '' FROM duckdb_tables() WHERE comment IS NULL"""
    assert bare.execute(query).fetchall() == []


def test_a_stored_model_is_empty_without_its_own_inputs(demo, tmp_path):
    """A refresh relies on this, and does not run the models of an analysis that is off."""
    con = duckdb.connect(shutil.copy(demo / "warehouse.duckdb", tmp_path))
    tables = [model for model in catalog().values() if model.kind == "table" and model.schema != "store"]
    for table in tables:
        con.execute(f"TRUNCATE {table.name}")
    ruled = [model for model in tables if model.sql and own_inputs(model, catalog())]
    assert len(ruled) > 50
    assert [model.name for model in ruled if con.execute(model.sql).fetchone()] == []


def test_the_file_is_in_a_format_that_older_clients_open(bare):
    [(tags,)] = bare.execute("SELECT tags FROM duckdb_databases() WHERE path IS NOT NULL").fetchall()
    assert tags["storage_version"].startswith("v1.4")


def test_a_risk_setting_concerns_risk_alone(demo, tmp_path):
    study = shutil.copytree(demo, tmp_path / "demo") / "study.toml"
    study.write_text(study.read_text(encoding="utf-8").replace("[risk]\n", "[risk]\ninstances = 7\n"), encoding="utf-8")
    stale = comorbase.refresh(study, dry_run=True).stale
    assert {item.step.partition(".")[0] for item in stale} == {"risk"}


def test_assign_subgroups_gives_the_stored_clusters(demo):
    query = """WITH patients AS (
        SELECT person_id, list(feature) AS codes FROM subgroups.profiles WHERE index_code = 'J45' GROUP BY ALL
    ) SELECT count(*), count(*) FILTER (assigned.cluster = members.cluster)
    FROM assign_subgroups('patients', person_id, codes, 'J45') AS assigned JOIN subgroups.members ON id = person_id
    WHERE index_code = 'J45' AND method = 'lca'"""
    [(persons, same)] = comorbase.connect(demo).sql(query).fetchall()
    assert same == persons > 100
