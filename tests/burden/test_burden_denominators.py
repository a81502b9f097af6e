"""Rates need a population: the registry's persons, or a table of counts. Otherwise there are only cases."""

import pytest

import comorbase
from comorbase.analyses.burden import populations
from comorbase.analyses.burden.settings import CONDITIONS
from comorbase.codes.lists import Resolver
from comorbase.errors import UserError
from support import build, write_study

SOURCE = '[source]\npath = "data"\ndata_start = 2010-01-01\n'
ENDED = f"{SOURCE}data_end = 2013-12-31\n[burden]\n"
PATIENTS = {
    "persons": "person_id,sex,birth_date\n1,F,1940-01-01\n2,M,1990-01-01\n3,F,1941-01-01\n4,,1940-01-01",
    "diagnoses": "person_id,code,date\n1,I50,2010-05-01\n2,I50,2012-12-31\n3,I50,2013-01-01\n4,I50,2013-12-31",
}
COUNTS = "year,sex,age,persons\n" + "".join(
    f"{year},{sex},{age},1000\n" for year in (2012, 2013) for sex in "FM" for age in ("0-64", "65+")
)
TOTAL = "WHERE sex = 'all' AND age_band = 'all' ORDER BY year"


def test_patients_alone_get_cases_and_counts_of_the_population_give_rates(tmp_path):
    with build(tmp_path, ENDED, **PATIENTS) as con:
        assert con.execute(f"SELECT year, cases, rate FROM burden.incidence {TOTAL}").fetchall() == [
            (2012, 1, None),
            (2013, 2, None),
        ]
        assert con.execute("SELECT count(share), max(cases) FROM burden.prevalence").fetchall() == [(0, 4)]
        assert con.execute("SELECT count(*) FROM burden.standardised").fetchall() == [(0,)]
        assert 'population = "FILE"' in con.execute("SELECT reason FROM burden.basis").fetchall()[0][0]

    (tmp_path / "counts.csv").write_text(COUNTS)
    with build(tmp_path, f'{ENDED}population = "counts.csv"', **PATIENTS) as con:
        days = con.execute(f"SELECT cases, round(person_years * 365.25) FROM burden.incidence {TOTAL}").fetchall()
        assert days == [(1, 3999 * 366), (2, 3998 * 365 - 364)]
        assert con.execute(f"SELECT cases, persons FROM burden.prevalence {TOTAL}").fetchall() == [(2, 4000), (4, 4000)]
        healthy = "SELECT persons FROM burden.multimorbidity WHERE conditions = 0 AND sex = 'F' AND age_band = '65+'"
        assert con.execute(f"{healthy} ORDER BY year").fetchall() == [(999,), (998,)]
        women = "SELECT value FROM burden.standardised WHERE measure = 'prevalence' AND sex = 'F' AND year = 2013"
        assert con.execute(women).fetchall() == [(pytest.approx(0.195 * 2 / 1000),)]


def test_with_no_end_of_coverage_there_is_no_rate_and_no_direction(tmp_path):
    with build(
        tmp_path,
        f'{SOURCE}[burden]\npopulation = "persons"\n[trajectories]',
        **PATIENTS | {"diagnoses": PATIENTS["diagnoses"] + "\n1,E11,2010-01-01"},
    ) as con:
        assert con.execute("SELECT count(rate), max(cases) FROM burden.by_age").fetchall() == [(0, 3)]
        assert con.execute("SELECT count(*) FROM burden.prevalence").fetchall() == [(0,)]
        notes = con.execute("SELECT subject FROM meta.notes WHERE message LIKE '%Add data_end = %'").fetchall()
        assert {("burden",), ("trajectories",)} <= set(notes)


def test_the_default_conditions_find_diabetes_by_three_characters():
    diabetes = Resolver("icd10", {}).resolve(CONDITIONS["diabetes"], "")
    assert len(CONDITIONS) == 24 and diabetes.holds("E11") and diabetes.holds("E102")


def test_a_cohort_that_does_not_exist_is_named(tmp_path):
    with pytest.raises(UserError, match='no cohort is named "all"'):
        comorbase.refresh(write_study(tmp_path, '[trajectories]\ncohort = "all"', **PATIENTS), quiet=True)


def read(tmp_path, text):
    (tmp_path / "counts.csv").write_text(text, encoding="utf-8")
    return populations.counts(tmp_path / "counts.csv", print)


@pytest.mark.parametrize(
    "text",
    [
        COUNTS.replace(",", ";").replace("1000", "1.000"),
        COUNTS.replace("1000", '"1,000"'),
        COUNTS.replace("1000", "1000.0"),
        COUNTS.replace("F", "Women").replace("0-64", "Under 65").replace("65+", "65 years and over"),
        COUNTS.replace("0-64", "0").replace("65+", "65") + "2012,Total,0,2000\n2012,F,All ages,2000\n",
    ],
)
def test_counts_are_read_as_offices_write_them(tmp_path, text):
    assert read(tmp_path, text) == read(tmp_path, COUNTS) and len(read(tmp_path, text)) == 8


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2012,F,0-64", "2012,F,05-Sep", "row 1.*turns 5-9 into a date"),
        ("2012,F,0-64", "2012,1,0-64", "is no sex"),
        ("2012,F,0-64", "2012,M,0-64", "repeats an earlier row"),
        ("2012,F,0-64,1000\n", "", "no row for 2012, sex F and age 0"),
        ("0-64", "0-59", "ends at 59, but the next begins at 65"),
        ("65+", "65-84", "none follows"),
        ("2013,M,65+,1000", "2013,M,65+,<5", "row 8.*no number of persons"),
        ("persons", "n", 'needs a column "persons"'),
    ],
)
def test_a_fault_in_the_counts_is_named(tmp_path, old, new, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, COUNTS.replace(old, new))


def test_the_standards_add_up_as_published():
    assert [sum(populations.standard(name, print).values()) for name in populations.STANDARDS] == [100_000, 100_035]
