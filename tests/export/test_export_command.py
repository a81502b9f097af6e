"""comorbase export, as a user runs it, on a synthetic registry whose labs and regions have awkward names."""

import shutil
import struct
import zipfile
from xml.etree import ElementTree

import exported
import numpy as np
import pandas as pd
import pytest

import comorbase
from comorbase import UserError
from comorbase.disclosure import protected, settings_for
from comorbase.report.export import export
from support import command, write_study

NAMES = [
    "<script>window.broken = 1</script>",
    "=cmd()",
    "'; drop",
    '<img src=x onerror="window.broken = 1">',
    "%{x} & <b>",
]
STUDY = """
[source]
path = "data"
data_start = 2000-01-01
data_end = 2020-12-31

[cohorts.asthma]
entry = { diagnosis = "J45" }

[subgroups]
index_codes = ["J45", "I48"]
methods = ["lca"]
resamples = 10
shuffles = 3
max_classes = 3
starts = 2
window_months = 30

[export]
title = "</title><script>window.broken = 1</script>"
"""
OWN_VIEW = """SELECT region, count(*) AS persons, avg(birth_year) AS born, min(person_id) AS person_id
FROM core.persons GROUP BY region"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Asthma has two kinds of patient. Atrial fibrillation has one."""
    rng, size = np.random.default_rng(1), 1000
    ids = np.array([f"id-{number}" for number in range(size)])
    kind = np.arange(size) // 250
    chances = {"J45": [1, 1, 0, 0], "I48": [0, 0, 1, 1]}
    chances |= dict.fromkeys(["E11", "I10", "E78", "N18"], (0.8, 0.1, 0.3, 0.3))
    chances |= dict.fromkeys(["J30", "L20", "H10", "J33"], (0.1, 0.8, 0.3, 0.3))
    held = [
        pd.DataFrame({"person_id": ids[rng.random(size) < np.array(p)[kind]], "code": code})
        for code, p in chances.items()
    ]
    labs = [pd.DataFrame({"person_id": ids, "test": name, "value": rng.normal(kind + 5)}) for name in NAMES]
    regions = [*np.resize(NAMES, size - 3), *["Tiny island"] * 3]
    path = write_study(
        tmp_path_factory.mktemp("awkward"),
        STUDY,
        persons=pd.DataFrame(
            {"person_id": ids, "sex": rng.choice(["F", "M"], size), "birth_year": 1950, "region": regions}
        ),
        diagnoses=pd.concat(held).assign(date="2010-03-04"),
        labs=pd.concat(labs).assign(date="2010-03-05"),
    )
    (path.parent / "views").mkdir()
    (path.parent / "views" / "regions.sql").write_text(OWN_VIEW)
    comorbase.refresh(path, quiet=True)
    return path


@pytest.fixture(scope="module")
def out(study):
    done = command("export", study.parent / "out", "--study", study)
    assert (done.returncode, done.stdout.strip()) == (0, str(study.parent / "out" / "report.html")), done.stderr
    return study.parent / "out"


def edited(study, text):
    copy = study.with_name("edited.toml")
    copy.write_text(study.read_text() + text)
    return copy


def test_awkward_names_stay_text_in_csv(out):
    assert set(exported.tables(out)["subgroups.labs"].test) == {"'=cmd()", *NAMES} - {"=cmd()"}


def test_the_report_draws_offline_and_awkward_names_stay_text(out):
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("Chromium is not installed")
    problems = []
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on(
            "request",
            lambda request: request.url.startswith(("file:", "data:", "blob:")) or problems.append(request.url),
        )
        page.goto((out / "report.html").as_uri())
        page.evaluate("drawAll()")
        page.wait_for_function(
            "() => [...document.querySelectorAll('.chart')].every(chart => chart.querySelector('svg'))"
        )
        assert set(NAMES) <= {text.strip() for text in page.locator(".ytick text").all_text_contents()}
        assert set(NAMES) <= set(page.locator("td").all_text_contents())
        assert page.evaluate("window.broken") is None
        assert page.locator("canvas, [data-title*=Download]").count() == 0
        saved = {}
        for form in ("SVG", "PNG"):
            with page.expect_download() as started:
                page.locator("figure", has_text="Who is included").first.get_by_role("button", name=form).click()
            saved[started.value.suggested_filename] = started.value.path().read_bytes()
        assert page.locator(".save").count() == page.locator(".chart").count()
    assert problems == []
    svg, png = (saved[f"figure-2-who-is-included-asthma.{form}"] for form in ("svg", "png"))
    assert "Left out: 500 persons" in ElementTree.fromstring(svg).itertext()
    assert png.startswith(b"\x89PNG") and struct.unpack(">I", png[16:20]) == (2700,)


def test_awkward_names_stay_text_in_word_and_excel(out):
    for tables in (exported.word_tables(out), exported.sheets(out)):
        assert set(NAMES) <= {cell for rows in tables.values() for row in rows for cell in row}
    for name, active in (("tables.xlsx", ("<f>", "<f ")), ("tables.docx", ("fldSimple", "instrText", "<script"))):
        with zipfile.ZipFile(out / name) as file:
            text = " ".join(file.read(part).decode() for part in file.namelist() if part.endswith((".xml", ".rels")))
        assert not any(mark in text for mark in (*active, 'TargetMode="External"'))


def test_clusters_without_structure_are_not_described(out):
    tables = exported.tables(out)
    assert tables["subgroups.structure"].set_index("index_code").supported.to_dict() == {"I48": "false", "J45": "true"}
    assert set(tables["subgroups.contingency"].index_code) == set(tables["subgroups.labs"].index_code) == {"J45"}
    assert ">I48 " not in exported.report(out) and "No subgroups" in exported.report(out)


def test_the_methods_give_the_settings_that_ran_and_not_later_edits(study, tmp_path):
    changed = edited(study, "")
    changed.write_text(changed.read_text().replace("window_months = 30", "window_months = 12"))
    export(tmp_path, changed)
    assert "diagnoses of the next 30 months" in exported.report(tmp_path)
    assert str(study.parent) not in exported.report(tmp_path)


def test_a_second_export_replaces_the_first_and_takes_the_new_rules(study, tmp_path):
    (tmp_path / "my.notes.csv").write_text("mine")
    own = '\n[export.views."views.regions"]\nkeys = ["region"]\ncounts = ["persons"]\nestimates = ["born"]\n'
    export(tmp_path, edited(study, own))
    regions = exported.tables(tmp_path)["views.regions"]
    assert list(regions) == ["region", "persons", "born"] and regions.persons.tolist() == ["200"] * 5
    export(tmp_path, edited(study, "min_count = 300\nround_to = 100\n"))
    assert not (tmp_path / "views.regions.csv").exists() and (tmp_path / "my.notes.csv").read_text() == "mine"
    assert set(exported.tables(tmp_path)["subgroups.diseases"].persons) == {"500"}
    assert not (tmp_path / "subgroups.labs.csv").exists()


@pytest.mark.parametrize(
    ("view", "columns", "message"),
    [
        ("views.regions", 'keys = ["person_id"]\ncounts = ["persons"]', "identifies a person"),
        ("views.regions", 'keys = ["region"]\ncounts = ["person"]', 'no column "person". Did you mean "persons"'),
        ("views.regions", 'keys = ["born"]\ncounts = ["region"]', "not a number"),
        ("views.absent", 'keys = ["a"]\ncounts = ["b"]', "no such view"),
        ("Subgroups.Summary", 'keys = ["persons"]\ncounts = ["women"]', "protection is fixed"),
        ("cohorts.asthma", 'keys = ["index_date"]\ncounts = ["age"]', "protection is fixed"),
    ],
)
def test_a_wrong_declaration_is_refused(study, tmp_path, view, columns, message):
    with pytest.raises(UserError, match=message):
        export(tmp_path, edited(study, f'\n[export.views."{view}"]\n{columns}\n'))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("view", ["subgroups.members", "core.labs", "store.persons", "views.regions", "meta.notes"])
def test_only_declared_views_pass_the_filter(study, view):
    with comorbase.connect(study, functions=False) as con, pytest.raises(UserError, match="cannot be exported"):
        protected(con, view, settings_for(study, con))


def test_a_selection_gives_the_rows_of_the_export(study, out):
    with comorbase.connect(study, functions=False) as con:
        lines = (
            protected(con, "subgroups.contingency", settings_for(study, con), method="lca", cluster=[1])
            .csv()
            .splitlines()
        )
    assert len(lines) > 5 and set(lines) < set((out / "subgroups.contingency.csv").read_bytes().splitlines())


def test_a_frozen_copy_is_exported_and_cited(study, out, tmp_path):
    frozen = command("freeze", "submitted", "--study", study)
    assert frozen.returncode == 0, frozen.stderr
    citation = frozen.stdout.strip()
    export(tmp_path, study.parent / "frozen" / "submitted")
    assert "SHA-256" in citation and citation.replace('"', "&quot;") in exported.report(tmp_path)
    assert all(path.read_bytes() == (out / path.name).read_bytes() for path in tmp_path.glob("*.csv"))


def test_a_folder_that_cannot_be_made_is_a_plain_error(study):
    with pytest.raises(UserError, match="cannot be written"):
        export(study, study)
