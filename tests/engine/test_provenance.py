"""What is recorded, exported and shown about a result is what made it."""

import json
import shutil

import pytest
import toy
from streamlit.testing.v1 import AppTest
from toy import by_hand, refresh

import comorbase
from comorbase.assets import DASHBOARDS
from comorbase.disclosure.notes import notes
from comorbase.engine import provenance, records
from comorbase.engine.freeze import freeze
from comorbase.engine.status import lag, read_status
from comorbase.errors import UserError
from comorbase.report import software
from comorbase.report.page import Material, Page
from comorbase.study.export import Export
from comorbase.warehouse.connection import ALIAS

STUDY = """
seed = 1
[codes]
heart = ["I50"]
lungs = ["J45"]
[cohorts.failure]
entry = { diagnosis = "heart" }
[subgroups]
index_codes = ["lungs"]
fdr = 0.001
[risk]
cohort = "failure"
epsilon = 0.8
outcomes.kidney = { diagnosis = "N18" }
[source]
path = "data"
"""
SEED, FDR, EPSILON = ("seed = 1", "seed = 2"), ("fdr = 0.001", "fdr = 0.01"), ("epsilon = 0.8", "epsilon = 0.7")
HEART, LUNGS = ('["I50"]', '["I10"]'), ('["J45"]', '["C34"]')
FLAT = ("[subgroups]", "indices.hierarchy = false\n[subgroups]")


def edit(folder, *changes):
    text = (folder / "study.toml").read_text(encoding="utf-8")
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (folder / "study.toml").write_text(text, encoding="utf-8")


def material(folder):
    with comorbase.connect(folder, functions=False) as con:
        return Material.of(con, {}, Export(), None, notes(con, stale=False))


def reported(folder):
    page = Page(material(folder))
    software.write(page, page.data)
    return "".join(page.parts)


def install(monkeypatch, library, version):
    real = provenance.metadata.version
    monkeypatch.setattr(provenance.metadata, "version", lambda name: version if name == library else real(name))


@pytest.fixture(scope="module")
def analysed_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("analysed")
    refresh(toy.study(folder, STUDY))
    return folder


@pytest.fixture
def analysed(analysed_once, tmp_path):
    return shutil.copytree(analysed_once, tmp_path / "study")


@pytest.mark.parametrize(
    ("changes", "select", "held"),
    [
        ([FDR, EPSILON], "risk", ["subgroups"]),
        ([SEED], "risk", []),
        ([SEED, FLAT], "indices", ["risk", "subgroups"]),
        ([HEART, FDR], "codes", ["subgroups"]),
        ([LUNGS, EPSILON], "subgroups", ["risk"]),
        ([LUNGS, EPSILON], "risk", ["codes", "subgroups"]),
        ([("[subgroups]", "prior_coverage_days = 9\n[subgroups]")], "risk", []),
        ([FLAT, EPSILON], "risk", ["cohorts"]),
        ([("[cohorts.failure]", "[cohorts.other]"), ('"failure"', '"other"')], "risk", []),
        ([('path = "data"', 'path = "data"\ndeath_follow_up_days = 365')], "cohorts", []),
        ([('path = "data"', 'path = "data"\ncertainty = "none"')], "cohorts", ["source"]),
    ],
)
def test_what_sections_share_changes_for_all_or_for_none(analysed, changes, select, held):
    edit(analysed, *changes)
    assert refresh(analysed, select=select, dry_run=True).held == held


def test_a_code_list_file_changes_for_all_who_read_it_and_what_never_ran_is_not_described(folder):
    (folder / "kidney.csv").write_text("code\nN18\n")
    toy.study(folder, '[codes]\nk = { file = "kidney.csv" }\n[cohorts.k]\nentry = { diagnosis = "k" }\n[subgroups]\n')
    refresh(folder, select="cohorts")
    assert material(folder).settings["subgroups"] is None
    (folder / "kidney.csv").write_text("code\nE11\n")
    assert "cohorts.select" in {item.step for item in refresh(folder, select="codes", dry_run=True).stale}


def test_a_seed_and_a_list_that_were_held_back_are_recorded_reported_and_shown(analysed, monkeypatch):
    before = material(analysed).settings
    edit(analysed, SEED, LUNGS, FLAT)
    assert refresh(analysed, select="indices").held == ["codes", "risk", "subgroups"]
    after = material(analysed).settings
    assert {key for key in after if after[key] != before[key]} == {"cohorts", "held_back"}
    assert "The seed was 1." in reported(analysed)
    assert "held back changes to the code tables, the risk models and the subgroups" in reported(analysed)
    assert lag(analysed).startswith("codes.resolve: settings changed")
    monkeypatch.setattr("sys.argv", ["app.py", str(analysed)])
    sidebar = AppTest.from_file(str(DASHBOARDS / "app.py"), default_timeout=60).run().sidebar
    assert any("[codes], [risk] and [subgroups]" in element.proto.body for element in sidebar.get("html"))

    edit(analysed, SEED[::-1], LUNGS[::-1])
    assert [item.step for item in refresh(analysed, dry_run=True).stale] == ["codes", "risk", "subgroups"]


def test_a_held_section_is_never_half_applied_by_an_edit_by_hand(analysed):
    by_hand(analysed, "DELETE FROM settings.subgroup_labs")
    edit(analysed, FDR, EPSILON)
    with pytest.raises(UserError, match="Add --select subgroups"):
        refresh(analysed, select="risk")


def test_each_result_keeps_the_versions_that_computed_it_until_it_is_recomputed(folder, monkeypatch):
    old = provenance.installed()["numpy"]
    install(monkeypatch, "numpy", "99.0")
    assert not refresh(folder, dry_run=True).stale
    (folder / "views").mkdir()
    (folder / "views" / "mine.sql").write_text("-- stored\nFROM core.persons")
    refresh(folder)
    text = reported(folder)
    assert f"For the data, the code tables and the cohorts and indices: numpy {old}." in text
    assert "own queries: numpy 99.0." in text
    assert f"numpy {old}: " in read_status(folder).text()
    manifest = json.loads((freeze("paper", folder) / "frozen.json").read_text(encoding="utf-8"))
    assert manifest["libraries"]["numpy"] == f"{old} and 99.0"
    computed = {step: part["libraries"]["numpy"] for part in manifest["computed_with"] for step in part["steps"]}
    assert (computed["cohorts.select"], computed["views.mine"]) == (old, "99.0")

    part = refresh(folder, select="cohorts", recompute=True, dry_run=True).stale
    assert {item.step.partition(".")[0] for item in part if item.certain} == {"cohorts", "indices"}
    assert "views.mine" not in refresh(folder, recompute=True).ran
    assert old not in reported(folder) and "numpy 99.0" in reported(folder)
    assert not refresh(folder, recompute=True, dry_run=True).stale


@pytest.mark.parametrize("meanwhile", ["an upgrade", "a fresh start"])
def test_a_refresh_does_not_claim_what_an_unfinished_one_computed_under_other_conditions(
    folder, monkeypatch, meanwhile
):
    toy.study(folder, toy.COHORTS + "indices.hierarchy = false\n")
    (folder / "views").mkdir()
    (folder / "views" / "mine.sql").write_text("SELECT no_such_column")
    with pytest.raises(UserError):
        refresh(folder)
    (folder / "views" / "mine.sql").unlink()
    if meanwhile == "an upgrade":
        install(monkeypatch, "numpy", "99.0")
    else:
        (folder / "warehouse.duckdb").unlink()
    assert "indices.configure" in refresh(folder).ran


def test_edits_by_hand_are_told_and_undone(folder):
    by_hand(folder, "DELETE FROM cohorts.attrition WHERE step = 1; CREATE OR REPLACE VIEW quality.years AS SELECT 1")
    assert "Edited by hand after the refresh: cohorts.attrition, quality.years." in str(material(folder).notes)
    assert "quality.years was edited by hand" in read_status(folder).text()
    refresh(folder)
    (folder / ".warehouse.duckdb.work" / "checked.txt").unlink()
    assert "Edited" not in str(material(folder).notes)


def test_every_step_belongs_to_the_section_of_its_analysis(analysed):
    with comorbase.connect(analysed, functions=False) as con:
        served = {step: record.works_for for step, record in records.load(con, ALIAS).items() if "." in step}
    assert {served[step] for step in ("ingest.load", "quality.tables")} == {"source"}
    assert {served[step] for step in ("indices.configure", "cohorts.widen", "cohorts.table1")} == {"cohorts"}
    assert {served[step] for step in ("settings.pairs", "work.comparison_sets")} == {"phenotypes"}
