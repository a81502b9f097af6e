"""What the user is told when a cohort cannot mean what they wrote."""

import re

import pytest

import comorbase
from comorbase.analyses.cohorts.checks import check_calendar, check_names
from comorbase.errors import UserError
from comorbase.study.file import load_study
from support import write_study

ENTRY = 'entry = ["I50"]\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("min_age = 3", "[cohorts.x] needs entry"),
        ('entry = { diagnoses = "I50" }', 'Did you mean "diagnosis"'),
        ("entry = { occurrence = 2 }", "say which event is meant"),
        ('entry = { diagnosis = "I50", drug = "C03" }', "use any_of"),
        ('entry = { drug = "C03", role = "primary" }', "role applies only beside diagnosis"),
        ('entry = { diagnosis = "I50", occurrence = 0 }', "or a number from 1"),
        ('entry = { lab = "k", above = 5, below = 3 }', "no result meets all these thresholds"),
        (ENTRY + 'include = [{ diagnosis = "E11", start_day = 365 }]', "end_day (1) is the first day after it"),
        (ENTRY + 'exclude = [{ diagnosis = "E11", start_day = 0, end_day = 0 }]', "the window is empty"),
        (ENTRY + 'exclude = [{ diagnosis = "E11", start_day = -3, end_stay = 0 }]', "not in both"),
        (ENTRY + "outcomes = { death = { death = true, max_days = 0 } }", "max_days"),
        (ENTRY + "outcomes = { stroke = true }", "stroke = true does not say which event"),
        (ENTRY + 'include = ["E10", "E11"]', 'For any, write [{ diagnosis = ["E10", "E11"] }]. For all'),
        (ENTRY + 'outcomes = ["death"]', "give each outcome a name"),
        (ENTRY + "[cohorts.x.outcomes]\ndeath = true\nmin_age = 18", "min_age is a key of the cohort itself"),
        (ENTRY + 'index_start = "01.02.2015"', "index_start: Write a date as year-month-day"),
        (ENTRY + "min_age = 60\nmax_age = 50", "min_age is above max_age"),
        (ENTRY + "index_start = 2010-01-01\nindex_end = 2010-01-01", "must be later than index_start"),
        (ENTRY + "on_treatment = { gap_days = 30 }", "on_treatment needs an entry on drugs"),
        ('entry = { diagnosis = "I50", where = { a = 1 } }', "where applies only beside"),
        ('entry = { drug = "C03", where = { dose = { over = 1 } } }', "over"),
        ('entry = { drug = "C03", date = 2015-01-01 }', "cannot share one event"),
        (ENTRY + '[cohorts.y]\nlike = "xx"', 'y is like "xx", which is no cohort'),
        ('like = "y"\n[cohorts.y]\nlike = "x"', "x is like y is like x"),
        (ENTRY + "transfer_gap_days = 1", "needs merge_transfers"),
        (ENTRY + "[cohorts.Members]\n" + ENTRY, "cohorts.members, which is taken"),
        (ENTRY + "[cohorts.x_analysis]\n" + ENTRY, "cohorts.x_analysis, which is taken"),
        (ENTRY + "[cohorts.X]\n" + ENTRY, 'both "x" and "X"'),
        (ENTRY + '[cohorts."a.b"]\n' + ENTRY, "Use words of letters and digits"),
    ],
)
def test_mistakes_in_the_study(tmp_path, text, message):
    with pytest.raises(UserError, match=re.escape(message)):
        check_names(load_study(write_study(tmp_path, f"[cohorts.x]\n{text}")))


@pytest.mark.parametrize(
    ("calendar", "text", "message"),
    [
        ("shifted", ENTRY + "index_start = 2010-01-01", "[cohorts.x] index_start is a calendar date"),
        ("shifted", "entry = { date = 2015-01-01 }", "Give each person's date in a file"),
        ("order", ENTRY + 'dated_by = "admission"', "dated_by needs dates"),
        ("order", ENTRY + "merge_transfers = true", "merge_transfers needs dates"),
        ("order", ENTRY + 'exclude = [{ diagnosis = "E11", end_day = 0 }]', "Use start_stay and end_stay"),
        ("order", 'entry = { drug = "C03" }', "Enter on a diagnosis"),
        ("none", ENTRY + 'include = [{ diagnosis = "E11", end_stay = 0 }]', "include #1 needs the order of stays"),
        ("shared", ENTRY + 'include = [{ drug = "C03", start_stay = 0 }]', "belong to no stay"),
    ],
)
def test_what_the_calendar_cannot_give(tmp_path, calendar, text, message):
    with pytest.raises(UserError, match=re.escape(message)):
        check_calendar(load_study(write_study(tmp_path, f"[cohorts.x]\n{text}")), calendar)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('entry = { lab = "HbA1c", at_least = 6.5 }', 'several units: "%", "mmol/mol"'),
        ('entry = { lab = "HbAc1" }', 'no such test. Did you mean "HbA1c"?'),
        ('entry = { diagnosis = "I50", role = "primary" }', "needs diagnoses marked as primary or secondary"),
        (ENTRY + 'exclude = [{ drug = "C03" }]', "exclude #1.drug needs drugs with ATC codes"),
        ('entry = ["I5O"]', "I5O"),
        (ENTRY + 'strata = ["Sexx"]', 'no covariate or column of persons. Did you mean "sex"?'),
    ],
)
def test_what_the_data_cannot_give(tmp_path, text, message):
    study = write_study(
        tmp_path,
        f"[cohorts.x]\n{text}",
        diagnoses="person_id,date,code\na,2010-01-01,I500",
        labs="person_id,date,test,value,unit\na,2010-01-01,HbA1c,7,%\na,2010-01-02,HbA1c,53,mmol/mol",
    )
    with pytest.raises(UserError, match=re.escape(message)):
        comorbase.refresh(study, quiet=True)


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ('exclude = ["C00-C97", "!C44"]', 'exclude = [{ diagnosis = ["C00-C97", "!C44"] }]'),
        ("outcomes.death = { max_days = 30 }", "outcomes.death = { death = true, max_days = 30 }"),
        ("outcomes.readmission.max_days = 30", "outcomes.readmission = { readmission = true, max_days = 30 }"),
    ],
)
def test_short_forms_mean_what_they_seem_to(tmp_path, short, full):
    first, second = (load_study(write_study(tmp_path, f"[cohorts.x]\n{ENTRY}{text}")) for text in (short, full))
    assert first.cohorts == second.cohorts


def test_a_covariate_is_called_by_its_name(tmp_path):
    text = f'[cohorts.x]\n{ENTRY}covariates = {{ a = "E11", recent = {{ diagnosis = "I10", start_day = -9 }} }}'
    with pytest.raises(UserError, match=re.escape("[cohorts.x] covariates.recent counts days")):
        check_calendar(load_study(write_study(tmp_path, text)), "order")
