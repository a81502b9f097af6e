"""Pages say what is true: of stale results, of links, and of data that cannot give a result. No browser is needed."""

import io
import shutil

import duckdb
import pandas as pd
import pytest
from browsing import PAGES
from drawing import again, draw, every_tab, words

import comorbase
from comorbase.analyses.phenotypes import panels
from comorbase.analyses.phenotypes.charts import spelled
from comorbase.errors import UserError
from comorbase.panels import Exact
from comorbase.server import data, parts
from comorbase.server.search import matching
from support import write_table

NAMES = {"E66": "E66 Obesity", "E11": "E11 Type 2 diabetes mellitus", "E10": "E10 Type 1 diabetes mellitus"}
NAMES |= {"250": "250 Diabetes mellitus", "E65": "E65 Localized obesity"}


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        *((typed, ["E66"]) for typed in ("E66.0", "E660", " e66 ", "obesity ", "E66 Obesity")),
        ("diabetes type 2", ["E11"]),
        ("250.01", ["250"]),
        ("type diab", ["E11", "E10"]),
        *((typed, []) for typed in ("E67", "gout", "(", "")),
    ],
)
def test_search(typed, found):
    assert matching(typed, NAMES) == found


@pytest.mark.parametrize("kind", ["small", "undated"])
@pytest.mark.parametrize("page", PAGES)
def test_every_tab_draws_on_thin_data(thin, kind, page):
    for text in every_tab(thin(kind), page or "overview", **({"code": "I50"} if page == "disease" else {})).values():
        assert "Stale" not in text
        assert kind == "small" or not any(advice in text for advice in ("[risk]", "[burden]", "under [phenotypes]"))


def test_without_dates_that_is_the_reason_and_outcomes_are_counted(thin):
    for page in ("risk", "effects", "burden", "phenotypes"):
        app = draw(thin("undated"), page)
        assert "The data have no dates" in words(app) and not app.code
    text = words(draw(thin("undated"), "cohorts", tab="Outcomes"))
    assert "Entries with it Of entries death 3 12" in text


def test_a_link_to_what_is_not_there_shows_nothing_else(demo):
    for page, query, said in [
        ("subgroups", {"code": "Z99"}, 'Nothing here matches "Z99"'),
        ("risk", {"outcome": "gout"}, 'This page has no outcome "gout"'),
        ("disease", {"code": "diabetes"}, 'diagnoses match "diabetes"'),
    ]:
        app = draw(demo, page, **query)
        assert said in words(app) and not app.tabs


def test_a_group_is_found_by_its_codes_and_named_once(thin):
    app = draw(thin("small"), "disease", code="e11")
    assert "Type 2 diabetes" in app.selectbox("code").options and app.selectbox("code").value == "Type_2_diabetes"
    assert spelled("Low_moodp E66s", {"Low_mood": "Low mood", "E66": "Obesity"}) == "Low mood (p) + E66s Obesity"


def test_a_disease(demo):
    with comorbase.connect(demo, functions=False) as con:
        sql = "SELECT count(DISTINCT person_key) FROM store.diagnoses JOIN store.codes USING (code_key)"
        [(persons,)] = con.execute(f"{sql} WHERE code LIKE 'E66%'").fetchall()
    tabs = every_tab(demo, "disease", code="E66.0")
    assert f"Persons with it {persons:,}" in tabs["Burden"] and "New cases by year" in tabs["Burden"]
    assert "G47" in tabs["Goes with"] and "Recorded after E66" in tabs["Before and after"]
    assert "Its phenotypes" in tabs["Phenotypes"] and "index_codes" in tabs["Subgroups"]
    assert "Clusters: Latent classes" in words(draw(demo, "disease", code="asthma", tab="Subgroups"))


def test_a_download_follows_the_selection_and_is_named_for_it(demo, monkeypatch):
    monkeypatch.setattr("sys.argv", ["app.py", str(demo)])
    rows = data.rows(panels.ALL_PAIRS.involving("E66", "category_a category_b"))
    whole, own = (pd.read_csv(io.BytesIO(data.protected_csv(rows.view, {}, e)), dtype=str) for e in ((), rows.either))
    wanted = whole[whole[["category_a", "category_b"]].eq("E66").any(axis=1) | whole["export_note"].notna()]
    assert own.equals(wanted.reset_index(drop=True)) and 3 < len(own) < len(whole)
    assert parts.file_name(rows) == "phenotypes.pairs_E66.csv"


def test_the_catalogue_shows_the_sql_of_the_version_that_it_names(thin, tmp_path):
    def shown():
        return app.selectbox("version").value, app.code[-1].value

    file = shutil.copy(thin("small") / "warehouse.duckdb", tmp_path)
    with duckdb.connect(file) as con:
        con.execute(
            """DELETE FROM meta.view_history WHERE name IN ('risk.roc', 'risk.splits');
            INSERT INTO meta.view_history BY NAME
            SELECT name, version, 1 AS run_id, name || ' ' || version AS sql
            FROM unnest(['risk.roc', 'risk.splits']) AS _(name), range(1, 3) AS versions(version)"""
        )
    app = draw(file, "catalogue", view="risk.roc", version="1")
    assert shown() == (1, "risk.roc 1")
    app.selectbox("view").select("risk.splits")
    again(app, file)
    assert shown() == (2, "risk.splits 2")


def test_an_unstable_phenotype_is_marked():
    tables = {
        "phenotypes.groups": pd.DataFrame({"cluster": [1, 2, 3, -1], "label": "", "name": "", "persons": 9, "arm": ""}),
        "phenotypes.cluster_summary": pd.DataFrame({"cluster": [1, 2, 3], "stable": [True, False, None]}),
        "meta.runs": pd.DataFrame({"settings": ['{"phenotypes": {"phenotypes_from": "network"}}']}),
    }
    source = Exact(lambda sql: tables[sql.partition("FROM ")[2].split()[0]])
    cells, _ = panels.GROUPS.cells(panels.GROUPS.rows(source, index_code="E66"))
    assert list(cells["Evidence"]) == ["Stable", "Unstable", "Not resampled", ""]


def test_every_page_says_when_it_is_stale(thin):
    study = thin("changed")
    file, app = study / "study.toml", draw(study, "cohorts")
    text = file.read_text(encoding="utf-8")

    def said(new):
        file.write_text(new, encoding="utf-8")
        return words(again(app, study))

    assert "Stale" not in said(f"{text}\n[export]\nmin_count = 20\n")
    assert "Stale" in said(text.replace('"I50"', '"I10"'))
    assert all("Stale" in words(draw(study, page or "overview")) for page in PAGES)
    assert all(part in said(text + "[oops") for part in ("not valid TOML", "Table 1"))
    assert "Stale" not in said(text)

    (study / "data/diagnoses.csv").write_text("person_id,code,date\n" + "0,I50,never\n" * 30, encoding="utf-8")
    assert "Stale" in words(again(app, study))
    with pytest.raises(UserError):
        comorbase.refresh(study, quiet=True)
    assert "The last refresh failed" in words(again(app, study))

    write_table(study / "data/out.csv", pd.DataFrame({"person_id": ["1"]}))
    said(text.replace("[source]", '[source]\nopt_out = "data/out.csv"'))
    assert "opted out" in words(app, "sidebar") and not app.get("download_button")
