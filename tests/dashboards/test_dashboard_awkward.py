"""Real and thin data, hostile names, and a refresh under an open page."""

import shutil
from html import escape
from pathlib import Path
from urllib.parse import quote

import duckdb
import numpy as np
import pandas as pd
import pytest
from browsing import PAGES, PATIENCE, Visitor, served
from streamlit.testing.v1 import AppTest

import comorbase
from comorbase.server.data import protected_csv
from comorbase.warehouse.frozen import citation
from support import command, write_study, write_table

ROOT = Path(__file__).parents[2]
LABS = [
    "<script>alert(1)</script>",
    "=cmd()",
    "'; drop",
    "![x](http://lab.invalid/x.png) **b** <img src=//lab.invalid>",
]
STUDY = """
[source]
path = "data"
data_start = 2000-01-01
data_end = 2020-12-31

[subgroups]
index_codes = ["J45", "I48", "C50"]
methods = ["lca"]
min_persons = 300
resamples = 4
shuffles = 3
max_classes = 3
starts = 2
"""
ANALYSES = """
[cohorts.heart_failure]
entry = { diagnosis = "heart_failure", occurrence = "first" }
outcomes.death = true

[phenotypes]
periods = "order"

[subgroups]
commonest = 2

[risk]
"""


def test_every_page_on_the_mimic_demo(browser, shared, tmp_path):
    text = (ROOT / "examples/mimic_iv_demo/study.toml").read_text(encoding="utf-8")
    text = text.replace('path = "data"', f"path = '{shared / 'mimic_iv_demo'}'")
    (tmp_path / "study.toml").write_text(text + ANALYSES * ("[cohorts" not in text), encoding="utf-8")
    skipped = comorbase.refresh(tmp_path, quiet=True).skipped
    with served(tmp_path / "study.toml") as (address, _):
        visitor, seen = Visitor(browser, address), {}
        visitor.open()
        for name in PAGES:
            visitor.follow(name)
            seen[name] = "\n".join(visitor.text() for _ in visitor.tabs())
    assert "Up to date" in seen[""]
    assert "4,506" in seen[""]
    assert "Table 1" in seen["cohorts"]
    assert "was skipped" in seen["phenotypes"] and "index_codes" not in seen["phenotypes"]  # it could not help
    assert skipped
    for step, reason in skipped.items():
        assert any(reason in seen[name] for name in PAGES[1:]), step


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """J45 has two kinds of patient, I48 has one, and nobody has C50."""
    rng, ids = np.random.default_rng(2), np.array([f"secret-{number}" for number in range(1000)])
    group = np.minimum(np.arange(1000) // 250, 2)
    chances = {"J45": (1, 1, 0), "I48": (0, 0, 1)}
    for first, second in (("E11", "J30"), ("I10", "L20"), ("E78", "H10"), ("N18", "J33")):
        chances |= {first: (0.8, 0.1, 0.3), second: (0.1, 0.8, 0.3)}
    diagnoses = [
        {"person_id": person, "code": code, "date": "2010-03-04"}
        for code, chance in chances.items()
        for person in ids[rng.random(1000) < np.take(chance, group)]
    ]
    labs = pd.concat(pd.DataFrame({"person_id": ids, "test": lab, "value": rng.normal(group)}) for lab in LABS)
    persons = pd.DataFrame({"person_id": ids, "sex": np.resize(["F", "M"], 1000), "birth_year": 1950})
    folder = tmp_path_factory.mktemp("hostile")
    write_study(folder, STUDY, persons=persons, diagnoses=diagnoses, labs=labs.assign(date="2010-03-05"))
    comorbase.refresh(folder, quiet=True)
    return folder


@pytest.fixture(scope="module")
def visitor(browser, study):
    with served(study) as (address, _):
        yield Visitor(browser, address)


def test_lab_names_stay_text(visitor):
    visitor.open(f"subgroups?code=J45&tab=Labs&test={quote(LABS[0])}")
    assert f"Values of {LABS[0]}" in visitor.text()
    ticks = visitor.page.locator(".ytick").all_text_contents()
    assert {tick[:40] for tick in ticks} == {lab[:40] for lab in LABS}
    for lab in LABS[1:]:
        visitor.choose("Test", lab[:6])
        visitor.wait_for(f"Values of {lab}")
    visitor.page.get_by_role("button", name="SQL").last.click()
    visitor.page.get_by_test_id("stPopoverBody").filter(has_text=f"test = '{LABS[-1]}'").wait_for()
    visitor.page.keyboard.press("Escape")
    [(name, every_lab), (_, last_lab)] = visitor.downloads()
    assert name == "subgroups.labs_J45_lca.csv"
    assert ",'=cmd()," in every_lab
    assert LABS[-1] in last_lab
    assert LABS[0] not in last_lab
    assert "secret-" not in every_lab + visitor.page.content()
    assert not visitor.page.get_by_test_id("stMain").locator("img, script").count()
    visitor.settled()


def test_clusters_are_shown_only_where_the_data_support_them(visitor):
    assert "The data do not support subgroups" in visitor.open("subgroups?code=I48")
    assert list(visitor.tabs()) == ["Evidence", "Cohort"]
    visitor.choose("Disease", "C50")
    assert "min_persons" in visitor.wait_for("This disease was not clustered")


def test_a_page_without_results_names_its_setting(visitor):
    settings = {"cohorts": "[cohorts.", "network": "[phenotypes]", "phenotypes": "index_codes", "risk": "[risk]"}
    visitor.open()
    for name, setting in settings.items():
        assert setting in visitor.follow(name)


def test_an_open_page_neither_blocks_a_refresh_nor_keeps_old_data(visitor, study):
    assert "1,000" in visitor.open()
    assert "Up to date" in visitor.text()
    duckdb.connect(study / "warehouse.duckdb").close()  # a writer gets in only if no reader has the file open
    persons = pd.read_csv(study / "data/persons.csv")
    write_table(study / "data/persons.csv", pd.concat([persons, persons.head(234).assign(person_id=range(234))]))
    comorbase.refresh(study, quiet=True)
    visitor.wait_for("1,234", "Up to date")

    visitor.follow("subgroups")
    (study / "study.toml").write_text(STUDY.replace("starts = 2", "starts = 3"), encoding="utf-8")
    visitor.wait_for("Stale", "subgroups.fit")
    (study / "study.toml").write_text(STUDY + "[export]\nmin_cuont = 20\n", encoding="utf-8")
    visitor.wait_for("A refresh would stop", "min_cuont")
    assert not list(visitor.downloads())
    (study / "study.toml").write_text(STUDY, encoding="utf-8")


def test_a_frozen_copy_and_a_bare_warehouse(study, tmp_path, monkeypatch):
    assert command("freeze", "paper", "--study", study).returncode == 0
    frozen = study / "frozen/paper"
    bare = shutil.copy(study / "warehouse.duckdb", tmp_path / "copy.example")
    for given, words in {frozen: escape(citation(frozen / "warehouse.duckdb")), bare: "without its study"}.items():
        monkeypatch.setattr("sys.argv", ["app.py", str(given)])
        app = AppTest.from_file(str(ROOT / "dashboards/app.py"), default_timeout=PATIENCE).run()
        assert not app.exception
        assert words in "".join(element.proto.body for element in app.main.get("html"))
        assert app.get("download_button")
        assert b"rows_read" in protected_csv("quality.tables", {})
