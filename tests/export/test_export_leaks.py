"""Nothing about a few persons is in an export: of the synthetic demo, or of 100 real patients, where all is small."""

import re

import exported
import numpy as np
import pytest
from exported import INTERNAL_SCHEMAS

import comorbase
from comorbase.disclosure.declarations import declarations
from comorbase.report.export import export
from support import build

MIMIC = """
[source]
path = '{path}'
preset = "mimic-iv"
crosswalk = '{path}/../icd_reference/2018_I9gem.txt.gz'

[codes]
kidney = {{ icd9 = ["585"], icd10 = ["N18"] }}

[phenotypes]
periods = "order"
min_support = 3
max_order = 2
trials = 2
stability_seeds = 1
stability_resamples = 1

[subgroups]
commonest = 3

[risk]
cohort = "heart_failure"
outcomes = {{ death = true }}

[cohorts.heart_failure]
entry = {{ diagnosis = "heart_failure" }}
strata = ["sex"]
outcomes = {{ death = true }}
"""


@pytest.fixture(scope="module", params=["demo", "mimic"])
def study(request, tmp_path_factory):
    if request.param == "demo":
        return request.getfixturevalue("demo")
    folder = tmp_path_factory.mktemp("mimic")
    build(folder, MIMIC.format(path=request.getfixturevalue("shared") / "mimic_iv_demo")).close()
    return folder


@pytest.fixture(scope="module")
def out(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    export(folder, study)
    return folder


@pytest.fixture(scope="module")
def tables(out):
    return exported.tables(out)


@pytest.fixture(scope="module")
def con(study):
    with comorbase.connect(study, functions=False) as con:
        yield con


def test_no_file_holds_an_id_or_a_date_of_a_person(con, out):
    ids = {
        id
        for (id,) in con.execute("SELECT person_id FROM core.persons UNION SELECT stay_id FROM core.stays").fetchall()
    }
    [(run, study_text)] = con.execute(
        "SELECT finished::DATE::VARCHAR, settings FROM meta.runs ORDER BY 1 DESC LIMIT 1"
    ).fetchall()
    ids = {id for id in ids if len(id) >= 8}  # a shorter number may as well be a count of rows
    assert len(ids) > 300
    for path in out.iterdir():
        if path.suffix in (".docx", ".xlsx"):
            text = exported.office_text(path)
        else:
            text = exported.report(out) if path.suffix == ".html" else path.read_text(encoding="utf-8")
        assert not ids & set(re.findall(r"(?<!\d\.)\b\w+", text)), path.name
        assert all(day == run or day in study_text for day in re.findall(r"\d{4}-\d\d-\d\d", text)), path.name
    assert "bdata" not in exported.report(out)


def test_every_count_is_hidden_or_rounded(tables):
    checked = hidden = 0
    for view, table in tables.items():
        for name in filter(exported.COUNT.search, table):
            if (view, name) == ("burden.basis", "denominator"):  # a word for the kind of denominator
                continue
            counts = exported.numbers(table[name]).dropna()
            assert (counts % 5 == 0).all() and not counts.between(1, 7).any(), (view, name)
            checked, hidden = checked + len(counts), hidden + (table[name] == exported.HIDDEN).sum()
    assert checked > 100 and hidden > 20


def test_the_report_shows_and_embeds_only_such_counts(out):
    counts = np.array(exported.report_counts(out))
    assert len(counts) > 25
    assert (counts % 5 == 0).all() and not (counts == 5).any()


def test_word_and_excel_hold_the_same_tables_with_only_such_counts(out):
    in_word, in_excel = exported.word_tables(out), exported.sheets(out)
    assert {title for title in in_word if title.startswith("Table")} == set(in_excel)
    flows = " ".join(cell for title, rows in in_word.items() if title.startswith("Fig") for row in rows for cell in row)
    boxed = [float(count.replace(",", "")) for count in re.findall(r"(?<!than )\b([\d,]+) (?:persons|entries)", flows)]
    for counts in map(np.array, (exported.counts_in(in_word), exported.counts_in(in_excel), boxed)):
        assert len(counts) > 5
        assert (counts % 5 == 0).all() and (counts >= 10).all()


SHARES = {
    "cohorts.table1": ("percent", "entries", "cohort_entries", 100),
    "cohorts.rates": ("rate", "events", "person_years", 1),
    "phenotypes.comparison": ("share", "cases", "persons", 1),
    "phenotypes.target_scores": ("recall", "true_positives", "persons", 1),
    "subgroups.features": ("prevalence", "persons", "cohort_persons", 1),
}


def test_no_share_says_more_than_the_counts_beside_it(tables):
    for view in SHARES.keys() & tables.keys():
        *columns, scale = SHARES[view]
        share, part, whole = (exported.numbers(tables[view][name]) for name in columns)
        assert share[part.isna()].isna().all(), view
        assert share.dropna().to_numpy() == pytest.approx((scale * part / whole)[share.notna()].to_numpy(), rel=1e-3), (
            view
        )


def test_every_view_in_the_warehouse_is_declared_or_holds_persons(con, tables):
    views = con.execute(
        """SELECT name, list_contains(list(column_name), 'person_id') OR list_contains(list(column_name), 'person_key')
           FROM meta.views JOIN duckdb_columns() ON name = schema_name || '.' || table_name
           WHERE NOT list_contains(?, schema_name) GROUP BY name""",
        [[*INTERNAL_SCHEMAS, "views"]],
    ).fetchall()
    assert [name for name, of_persons in views if name not in declarations() and not of_persons] == []
    assert [name for name, of_persons in views if of_persons and name in tables] == []


def test_word_and_excel_have_the_odds_ratios_of_the_subgroups(out, tables):
    rows = tables.get("subgroups.contingency")
    logs = [] if rows is None else exported.numbers(rows.log10_odds_ratio[rows.significant == "true"]).dropna()
    expected = sorted(float(f"{10**log:.2g}") for log in logs if np.isfinite(log))
    for found in (exported.word_tables(out), exported.sheets(out)):
        cells = [row[-2] for title, own in found.items() if "Odds ratios of what" in title for row in own[1:]]
        ratios = [re.match(r"[\d,.]+(?= |$)", str(cell)) for cell in cells]
        assert sorted(float(ratio[0].replace(",", "")) for ratio in ratios if ratio) == pytest.approx(expected)
