"""A warehouse that a release wrote opens, whole, in today's code. released/make.py makes the archives."""

import json
import shutil
import tarfile
from pathlib import Path

import duckdb
import pytest
from streamlit.testing.v1 import AppTest

import comorbase
from comorbase.assets import DASHBOARDS
from comorbase.engine.freeze import freeze
from comorbase.engine.provenance import Provenance
from comorbase.engine.status import read_status
from comorbase.modeling.catalog import catalog
from comorbase.report.export import export
from comorbase.warehouse.connection import ALIAS
from support import command

ARCHIVES = Path(__file__).parent / "released"
RELEASES = ["0.2.0"]
PAGES = sorted(path.name for path in DASHBOARDS.glob("*.py") if path.name != "app.py")
KEPT = [
    "FROM mine.charts",
    "FROM mine.confirmed",
    "SELECT mine.twice(21), enum_range(NULL::mine.verdict)",
    "SELECT comment FROM duckdb_tables() WHERE schema_name = 'mine'",
    "FROM paper.sexes",
    "FROM views.women",
    "FROM meta.runs WHERE run_id <= 2",
    "FROM meta.view_history WHERE run_id <= 2",
    "FROM meta.size_history WHERE run_id <= 2",
    "SELECT feature, cluster FROM phenotypes.clusters",
    "SELECT person_id, cluster FROM subgroups.members WHERE method = 'lca'",
]


@pytest.fixture(scope="module", params=RELEASES)
def old(request, tmp_path_factory):
    """The folder as the release left it. Tests only read it."""
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(ARCHIVES / f"{request.param}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    written = (folder / "warehouse.duckdb").read_bytes()
    yield folder
    assert (folder / "warehouse.duckdb").read_bytes() == written


def gave(folder, fact):
    return json.loads((folder / "gave" / "facts.json").read_text(encoding="utf-8"))[fact]


def rows(folder, queries):
    with comorbase.connect(folder, functions=False) as con:
        return {query: con.execute(f"FROM ({query}) ORDER BY ALL").fetchall() for query in queries}


def test_every_view_has_the_rows_that_it_had(old):
    with comorbase.connect(old) as con:
        assert {name: len(con.execute(f"FROM {name}").fetchall()) for name in gave(old, "rows")} == gave(old, "rows")


def test_the_stored_subgroup_model_assigns_as_it_did(old):
    query = """WITH patients AS (SELECT person_id, list(feature) AS codes FROM subgroups.profiles GROUP BY ALL)
    SELECT count(*) > 500 AND bool_and(assigned.cluster = members.cluster) AS same
    FROM assign_subgroups('patients', person_id, codes, 'J45') AS assigned JOIN subgroups.members ON id = person_id
    WHERE method = 'lca'"""
    assert command("sql", query, "--study", old).stdout.split() == ["same", "true"]


def test_each_result_is_credited_to_its_section(old):
    with comorbase.connect(old, functions=False) as con:
        [software] = Provenance.of(con, ALIAS).software
    assert software.sections == ["source", "codes", "cohorts", "phenotypes", "subgroups", "risk", "views"]


def test_status_tells_its_history(old):
    status = read_status(old)
    assert status.problem is None
    assert [run["run_id"] for run in status.runs] == [2, 1]
    assert "features in cluster, phenotype 1: 20 -> 0" in status.text()


def test_export_writes_every_table_that_it_wrote_and_that_may_leave(old, tmp_path):
    report, *tables = export(tmp_path, old)
    assert set(gave(old, "exported")) <= {report.name, *(table.name for table in tables)}
    assert "Refresh 2 of" in report.read_text(encoding="utf-8")


def test_predict_asks_for_a_refresh_of_models_that_ignored_censoring(old):
    with pytest.raises(comorbase.UserError, match=r"models of comorbase 0\.2\.0.*comorbase refresh"):
        comorbase.predict(old, "2015-01-01", quiet=True)


@pytest.mark.parametrize("page", PAGES)
def test_every_tab_of_the_dashboard_is_drawn(old, page, monkeypatch):
    monkeypatch.setattr("sys.argv", ["app.py", str(old)])
    app = AppTest.from_file(str(DASHBOARDS / page), default_timeout=60)
    app.query_params["cohort"] = "heart_failure"
    if page == "disease.py":  # it links to the other pages
        app = AppTest.from_file(str(DASHBOARDS / "app.py"), default_timeout=60).run().switch_page(page)
        app.query_params["code"] = "J45"
    app.run()
    if (section := page.removesuffix(".py")) in ("burden", "effects", "trajectories"):  # the release had none
        assert not app.exception and f"[{section}" in app.code[0].value
        return
    for tab in [None, *(tab.label for tab in app.tabs[1:])]:
        if tab:
            app.query_params["tab"] = tab
            app.run()
            assert next(drawn for drawn in app.tabs if drawn.label == tab).children
        assert not app.exception
        assert len(app.get("html")) > 3


def test_it_can_be_frozen_without_a_refresh(old, tmp_path):
    """A paper's results are kept as they are, although a newer comorbase has been installed since."""
    frozen = freeze("paper", shutil.copytree(old, tmp_path / "study"))
    assert rows(frozen, KEPT) == rows(old, KEPT)


def test_a_refresh_upgrades_it_and_keeps_objects_history_and_cluster_numbers(old, tmp_path):
    folder = shutil.copytree(old, tmp_path / "study")
    text = (folder / "study.toml").read_text(encoding="utf-8")
    nudged = text.replace("resolution = 2\n", "resolution = 2.000001\n").replace("tations = 1000", "tations = 1001")
    (folder / "study.toml").write_text(nudged, encoding="utf-8")
    done = comorbase.refresh(folder, quiet=True)
    assert done.run_id == 3 and not done.skipped
    assert {"phenotypes.clustering", "subgroups.fit"} <= done.ran.keys()
    assert rows(folder, KEPT) == rows(old, KEPT)
    assert not read_status(folder).stale

    with duckdb.connect(folder / "warehouse.duckdb") as con:
        assert con.execute("SELECT nextval('mine.numbers')").fetchall() == [(6,)]
        held = {name: rest for name, *rest in con.execute("SELECT name, version, sql FROM meta.views").fetchall()}
        for name, relation in catalog().items():
            assert held[name] == [relation.version, relation.sql or None]
            columns = con.execute(f"FROM {name} LIMIT 1").description
            assert [column[0] for column in columns] == [column.name for column in relation.columns]
        left = "SELECT table_schema || '.' || table_name FROM information_schema.tables WHERE table_schema <> 'mine'"
        assert {name for (name,) in con.execute(left).fetchall()} <= held.keys()
    assert len(comorbase.predict(folder, "2015-01-01", quiet=True)) == 599
