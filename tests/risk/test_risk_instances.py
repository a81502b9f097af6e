"""The cohort, the instances and the labels: tiny tables of patients and the expected rows."""

from datetime import date

import pytest

from comorbase.engine.graph import build_graph
from comorbase.errors import UserError
from comorbase.study.file import load_study
from support import build, write_study

SOURCE = '[source]\npath = "data"\ndata_start = 2000-01-01\ndata_end = 2018-09-30\n'
KNOWN = "E11.9 2012-01-01, E11.9 2013-01-01"
ALL = [1, 2, 3, 4, 5, 6, 7]  # the eighth target window runs past the end of the data

# Observations end on 2015-01-01, 2015-04-01, ... and target windows start on 2017-01-01, 2017-04-01, ...
PATIENTS = {
    "two diagnoses": (KNOWN, {}, ALL),
    "one diagnosis": ("E11.9 2012-01-01", {}, []),
    "two codes on one day": ("E11.9 2012-01-01, E11.6 2012-01-01", {}, []),
    "diagnosis and purchase on one day": ("E11.9 2012-01-01, A10BB01 2012-01-01", {}, ALL),
    "insulin only": ("A10AE04 2012-01-01, A10AE04 2013-01-01", {}, []),
    "second sign on the last day": ("E11.9 2012-01-01, A10BA02 2015-03-31", {}, ALL[1:]),
    "second sign a day later": ("E11.9 2012-01-01, A10BA02 2015-04-01", {}, ALL[2:]),
    "type 1 later": (f"{KNOWN}, E10.9 2015-05-01", {}, [1, 2]),
    "type 1 corrected": (f"{KNOWN}, E10.9 2014-05-01, E11.9 2016-01-01", {}, [6, 7]),
    "type 1 on tablets": ("E10.9 2011-01-01, A10BA02 2012-01-01, A10BA02 2013-01-01", {}, []),
    "lapsed": ("E11.9 2004-01-01, E11.9 2005-04-01", {}, [1, 2]),
    "pcos found later": ("A10BA02 2012-01-01, A10BA02 2013-01-01, E28.2 2015-08-01", {}, [1, 2, 3]),
    "pcos and another drug": ("E28.2 2011-01-01, A10BA02 2012-01-01, A10BB01 2015-08-01", {}, ALL[3:]),
    "pcos and a diagnosis": ("E28.2 2011-01-01, A10BA02 2012-01-01, E11.9 2013-01-01", {}, ALL),
    "pregnancy found later": ("A10BA02 2014-11-01, A10BA02 2014-12-01, O24.4 2015-05-01", {}, [1, 2]),
    "pregnancy long ago": ("O24.4 2010-01-01, A10BA02 2010-10-09, A10BA02 2013-01-01", {}, ALL),
    "pregnancy 280 days ago": ("O24.4 2010-01-01, A10BA02 2010-10-08, A10BA02 2013-01-01", {}, []),
    "dies the day before": (KNOWN, {"death_date": "2017-03-31"}, [1]),
    "fatal infarction": (f"{KNOWN}, I21.9 2017-04-01", {"death_date": "2017-04-01"}, [1, 2]),
    "dies after the data end": (KNOWN, {"death_date": "2018-10-15"}, ALL),
    "emigrates": (KNOWN, {"observed_to": "2017-09-29"}, [1, 2, 3]),
    "semaglutide only": ("A10BJ06 2012-01-01, A10BJ06 2013-01-01", {}, []),
    "gliflozins only": ("I50.9 2011-01-01, A10BK01 2012-01-01, A10BK03 2013-01-01", {}, []),
    "gliflozin, then a diagnosis": ("A10BK03 2012-01-01, A10BK03 2013-01-01, E11.9 2015-08-01", {}, ALL[3:]),
    "canagliflozin": ("A10BK02 2012-01-01, A10BK02 2013-01-01", {}, ALL),
    "pcos and semaglutide": ("E28.2 2011-01-01, A10BA02 2012-01-01, A10BJ06 2013-01-01", {}, []),
    "immigrates": ("E11.9 2014-05-01, E11.9 2014-06-01", {"observed_from": "2014-04-01"}, ALL[1:]),
    "window edges": (f"{KNOWN}, I21.9 2016-12-31, I63.9 2017-06-30, I20.0 2018-01-01", {}, ALL),
    "repeat": (f"{KNOWN}, I25.1 2015-04-01, I25.1 2017-02-01, I25.1 2017-08-01", {}, ALL),
}


@pytest.fixture(scope="module")
def con(tmp_path_factory):
    records = [(person, *record.split()) for person, (text, *_) in PATIENTS.items() for record in text.split(", ")]
    return build(
        tmp_path_factory.mktemp("instances"),
        '[risk]\nstart = 2014-01-01\n[risk.outcomes]\nheart = "cardiovascular"\ndeath = true\n' + SOURCE,
        persons=[
            {"person_id": p, "sex": "F", "birth_date": "1970-01-01", **more} for p, (_, more, _) in PATIENTS.items()
        ],
        diagnoses=[{"person_id": p, "code": code, "date": day} for p, code, day in records if code[0] != "A"],
        drugs=[{"person_id": p, "atc": code, "date": day} for p, code, day in records if code[0] == "A"],
    )


def rows(con, query, *values):
    return con.execute(query, values).fetchall()


@pytest.mark.parametrize("person", PATIENTS)
def test_who_has_which_instances(con, person):
    found = rows(con, "SELECT number FROM risk.instances WHERE person_id = ? ORDER BY 1", person)
    assert [number for (number,) in found] == PATIENTS[person][2]


def test_the_first_two_windows_are_those_of_the_paper(con):
    query = "SELECT DISTINCT observation_start, observation_end, target_start, target_end FROM risk.instances"
    assert rows(con, f"{query} ORDER BY 1 LIMIT 2") == [
        (date(2014, 1, 1), date(2015, 1, 1), date(2017, 1, 1), date(2017, 4, 1)),
        (date(2014, 4, 1), date(2015, 4, 1), date(2017, 4, 1), date(2017, 7, 1)),
    ]


@pytest.mark.parametrize(
    ("outcome", "person", "labels", "used"),
    [
        ("heart", "fatal infarction", [0, 1], 2),
        ("death", "fatal infarction", [0, 1], 2),
        ("heart", "dies the day before", [0], 1),
        ("death", "dies the day before", [1], 1),
        ("heart", "window edges", [0, 1, 0, 0, 1, 0, 0], 7),
        ("heart", "repeat", [1, 0, 1, 0, 0, 0, 0], 2),
    ],
)
def test_labels(con, outcome, person, labels, used):
    query = "SELECT list(label ORDER BY observation_end), count_if(used) FROM risk.labels"
    assert rows(con, f"{query} WHERE outcome = ? AND person_id = ?", outcome, person) == [(labels, used)]


def test_attrition_ends_with_the_instances_that_the_models_are_for(con):
    counts = [n for (n,) in rows(con, "SELECT instances FROM risk.attrition WHERE outcome = 'heart' ORDER BY step")]
    assert counts == sorted(counts, reverse=True)
    assert counts[-2] == sum(len(numbers) for *_, numbers in PATIENTS.values())
    assert counts[-1] == counts[-2] - 5  # "repeat" has the outcome before five of her observations end
    assert rows(con, "SELECT sum(instances) FROM risk.splits WHERE outcome = 'heart'") == [(counts[-1],)]


def test_an_outcome_with_too_few_events_is_skipped_with_its_reason(con):
    [(meaning, skipped)] = rows(con, "SELECT meaning, skipped FROM risk.outcomes WHERE outcome = 'heart'")
    assert meaning == "recorded in months 25 to 27, if alive at month 24"
    assert "fewer than 20 persons with the outcome" in skipped
    assert rows(con, "SELECT count(*) FROM meta.notes WHERE message LIKE '%heart is skipped%'") == [(1,)]
    assert rows(con, "SELECT count(*) FROM risk.predictions") == [(0,)]


STAYS = """
    stay_id,person_id,start_date,end_date,ward
    a1,a,2015-01-01,2015-01-10,heart
    a2,a,2015-02-09,2015-02-20,lung
    b1,b,2015-01-01,2015-01-10,heart
    b2,b,2015-02-10,2015-02-11,heart
    c1,c,2018-09-01,2018-09-10,heart
"""
DIAGNOSES = "stay_id,code\na1,I50.0\na2,I50.0\nb1,I50.0\nb2,J44.9\nc1,I50.0"
READMISSION = """
[cohorts.hf]
entry = { diagnosis = "I50", occurrence = "every" }
[risk]
cohort = "hf"
buffer_months = 0
target_days = 30
outcomes = { readmission = true }
"""


def test_readmission_within_30_days_of_each_discharge(tmp_path):
    con = build(tmp_path, READMISSION + SOURCE, stays=STAYS, diagnoses=DIAGNOSES)
    assert rows(con, "SELECT person_id, observation_end, label, used FROM risk.labels ORDER BY ALL") == [
        ("a", date(2015, 1, 11), 1, True),
        ("a", date(2015, 2, 21), 0, True),
        ("b", date(2015, 1, 11), 0, True),
    ]
    query = "SELECT value FROM risk.features WHERE person_id = 'a' AND feature = ? ORDER BY observation_end"
    assert rows(con, query, "nights in hospital") == [(9,), (20,)]


def test_an_entry_counts_only_once_the_cohorts_rules_are_settled(tmp_path):
    study = READMISSION.replace("[risk]", 'include = [{ diagnosis = "J44", start_day = 1, end_day = 61 }]\n[risk]')
    con = build(tmp_path, study + SOURCE, stays=STAYS, diagnoses=DIAGNOSES)
    assert rows(con, "SELECT person_id, observation_end FROM risk.instances") == [("b", date(2015, 3, 12))]


def test_shifted_dates_take_windows_from_the_first_stay_and_refuse_a_start(tmp_path):
    study = READMISSION.replace("buffer_months = 0", "buffer_months = 0\nobservation_months = 1\nANCHOR")
    study += '[source]\npath = "data"\ncalendar = "shifted"\n'
    persons = "person_id,observed_to\na,2015-06-30\nb,2015-03-01\nc,2018-09-10"
    tables = {"persons": persons, "stays": STAYS, "diagnoses": DIAGNOSES}
    con = build(tmp_path, study.replace("ANCHOR", 'anchor = "first_stay"'), **tables)
    assert rows(con, "SELECT person_id, observation_start, target_end FROM risk.instances ORDER BY ALL") == [
        ("a", date(2015, 1, 10), date(2015, 3, 12)),
        ("a", date(2015, 4, 10), date(2015, 6, 9)),
        ("b", date(2015, 1, 10), date(2015, 3, 12)),
    ]
    with pytest.raises(UserError, match="start is a calendar date"):
        build(tmp_path, study.replace("ANCHOR", "start = 2015-01-01"))


@pytest.mark.parametrize(
    "persons", ["person_id\na\nb\nc", "person_id,observed_to\na,2015-02-20\nb,2015-02-11\nc,2018-09-10"]
)
def test_with_no_end_of_coverage_risks_are_withheld_with_the_line_to_add(tmp_path, persons):
    con = build(tmp_path, READMISSION, persons=persons, stays=STAYS, diagnoses=DIAGNOSES)
    [(skipped,)] = rows(con, "SELECT skipped FROM risk.outcomes")
    assert "data_end = YYYY-MM-DD under [source]" in skipped
    assert rows(con, "SELECT DISTINCT event_rate FROM risk.splits") == [(None,)]


def test_follow_up_ends_at_a_gap_in_coverage(tmp_path):
    periods = {
        "whole": ["2010-01-01,2018-09-30"],
        "gap before the stay": ["2010-01-01,2014-06-30", "2014-12-01,2018-09-30"],
        "gap in the window": ["2010-01-01,2015-01-15", "2015-01-25,2018-09-30"],
        "gap after it": ["2010-01-01,2015-02-05", "2016-01-01,2018-09-30"],
    }
    coverage = [f"{person},{period}" for person, own in periods.items() for period in own]
    diagnoses = [f"{person},{record}" for person in periods for record in ("I50.0,2015-01-10", "J44.9,2015-02-01")]
    con = build(
        tmp_path,
        READMISSION + SOURCE,
        coverage="\n".join(["person_id,observed_from,observed_to", *coverage]),
        diagnoses="\n".join(["person_id,code,date", *diagnoses]),
    )
    found = {person: tuple(rest) for person, *rest in rows(con, "SELECT person_id, label, censored FROM risk.labels")}
    assert found == dict.fromkeys(periods, (1, False)) | {"gap in the window": (0, True)}


def test_without_dates_the_analysis_is_skipped(tmp_path):
    study = '[risk]\n[source]\npath = "data"\ncalendar = "none"\n'
    con = build(tmp_path, study, diagnoses="person_id,code\na,E11.9")
    [(reason,)] = rows(con, "SELECT skipped FROM meta.steps WHERE step = 'risk.define_cohort'")
    assert "need dated windows" in reason


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("target_months = 0", "target_months"),
        ("target_months = 1\ntarget_days = 30", "not both"),
        ('anchor = "calendar"', "needs start"),
        ("validation_share = 0.5\ntest_share = 0.5", "no persons for training"),
        ("threshold = { kidny = 0.1 }", "the outcomes are: nephropathy"),
        ("labs = -1", "a number from 0 to 500"),
        ('cohort = "type2_diabtes"', 'Did you mean "type2_diabetes"'),
        ('cohort = "x"\n[cohorts.x]\nentry = { diagnosis = "I50", occurrence = "last" }', "nobody knows"),
    ],
)
def test_mistakes_name_the_key(tmp_path, text, message):
    study = write_study(tmp_path, f"[risk]\n{text}\n", diagnoses="person_id,code\na,E11.9")
    with pytest.raises(UserError, match=message):
        build_graph(load_study(study))
