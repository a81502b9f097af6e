"""One small registry with a person for each edge."""

from datetime import date

import pytest

from support import build

STUDY = """
[source]
path = "data"
data_start = 2000-01-01
data_end = 2020-12-31
deaths_end = 2021-12-31

[codes]
failure = ["I50"]
cancer = { file = "data/lists/cancer.csv" }

[cohorts.all]
entry = { diagnosis = "failure", occurrence = "every" }
[cohorts.all.covariates]
cancer_before = { diagnosis = "cancer", start_day = -10, end_day = 0 }
cancer_ever = "cancer"
two_purchases = { drug = "C03", min_count = 2, count = "records" }
two_drug_days = { drug = "C03", min_count = 2 }
by_name = { drug_name = "FUROSE" }
raised.any_of = [{ lab = "hba1c", unit = "%", at_least = 6.5 }, { lab = "HbA1c", unit = "mmol/mol", at_least = 48 }]
over_90 = { lab = "egfr", above = 90 }
under_100 = { lab = "egfr", below = 100 }
[cohorts.all.outcomes]
death = true
infarction = { diagnosis = ["I21"], max_days = 30 }
stroke = ["I63"]
readmission = true

[cohorts."Överförda patienter"]
entry = "failure"
merge_transfers = true
outcomes = { readmission = true }

[cohorts.nobody]
entry = "failure"
min_age = 140
outcomes = { death = true }

[cohorts.unseen]
entry = ["A00"]
"""

# person, start, end, codes
STAYS = [
    ("thrice", "2010-01-01", "2010-01-02", "I500 I509"),
    ("thrice", "2011-01-01", "2011-01-02", "I500"),
    ("thrice", "2012-01-01", "2012-01-02", "I500"),
    ("same_day", "2010-06-15", "2010-06-15", "I500 C509 I219"),
    ("afternoon", "2010-06-14 09:00", "2010-06-14 14:00", "C509"),
    ("afternoon", "2010-06-15", "2010-06-15", "I500"),
    ("afternoon", "2010-07-15", "2010-07-15 14:00", "I219"),
    ("first_day", "2010-06-05", "2010-06-05", "C509"),
    ("first_day", "2010-06-15", "2010-06-15", "I500"),
    ("too_early", "2010-06-04", "2010-06-04", "C509"),
    ("too_early", "2010-06-15", "2010-06-15", "I500"),
    ("too_early", "2010-07-16", "2010-07-16", "I219"),
    ("excepted", "2010-06-10", "2010-06-10", "C449"),
    ("excepted", "2010-06-15", "2010-06-15", "I500"),
    ("fatal", "2010-06-15", "2010-06-15", "I500"),
    ("fatal", "2010-06-18", "2010-06-20", "I219"),
    ("dies_at_entry", "2010-06-10", "2010-06-15", "I500"),
    ("dies_late", "2020-12-01", "2020-12-01", "I500"),
    ("newborn", "2001-01-01", "2001-01-01", "I500"),
    ("open_ended", "2020-12-01", "9999-12-31", "I500"),
    ("moved", "2010-06-01", "2010-06-05", "I500"),
    ("moved", "2010-06-05", "2010-06-15", "J189"),
    ("moved", "2010-06-25", "2010-06-26", "J189"),
    ("same_day_twice", "2010-06-10", "2010-06-15", "I500"),
    ("same_day_twice", "2010-06-15", "2010-06-15", "I500"),
]
PERSONS = {
    "fatal": {"death_date": "2010-06-20"},
    "dies_at_entry": {"death_date": "2010-06-15"},
    "dies_late": {"death_date": "2021-01-10"},
    "newborn": {"birth_date": "2000-12-31"},
    "open_ended": {"observed_to": "9999-12-31"},
}


@pytest.fixture(scope="module")
def con(tmp_path_factory):
    return build(
        tmp_path_factory.mktemp("edges"),
        STUDY,
        persons=[
            {"person_id": person, "birth_date": "1950-01-01", "education": "long", **PERSONS.get(person, {})}
            for person in dict.fromkeys(stay[0] for stay in STAYS)
        ],
        stays=[
            {"stay_id": n, "person_id": person, "start_date": start, "end_date": end}
            for n, (person, start, end, _) in enumerate(STAYS)
        ],
        diagnoses=[{"stay_id": n, "code": code} for n, stay in enumerate(STAYS) for code in stay[3].split()],
        drugs="""
            person_id,date,atc,name
            fatal,2010-01-01,C03CA01,Furosemide 40 mg
            fatal,2010-01-01,C03CA01,Furosemide 40 mg
            """,
        labs="""
            person_id,date,test,value,unit
            fatal,2010-01-01,HbA1c,6.5,%
            moved,2010-01-01,HbA1c,47,mmol/mol
            first_day,2010-01-01,HbA1c,48,mmol/mol
            fatal,2010-01-01,egfr,>90,mL/min
            moved,2010-01-01,egfr,90,mL/min
            """,
        **{"lists/cancer": "code\nC00-C97\n!C44"},
    )


def rows(con, query, *params):
    return con.execute(query, list(params)).fetchall()


def having(con, covariate):
    return {person for (person,) in rows(con, f"SELECT person_id FROM cohorts.all_analysis WHERE has_{covariate} = 1")}


def ending(con, outcome, person, cohort="all"):
    query = "SELECT days, status FROM cohorts.outcomes WHERE cohort = ? AND outcome = ? AND person_id = ?"
    [row] = rows(con, query, cohort, outcome, person)
    return row


def test_three_entries_are_one_person(con):
    assert rows(con, "SELECT entry FROM cohorts.all_analysis WHERE person_id = 'thrice' ORDER BY 1") == [
        (1,),
        (2,),
        (3,),
    ]
    size = [(13, 15)]
    assert rows(con, "SELECT persons, entries FROM cohorts.attrition WHERE cohort = 'all' AND step = 2") == size
    assert rows(con, "SELECT persons, entries FROM cohorts.table1 WHERE cohort = 'all' AND position = 1") == size
    assert rows(con, "SELECT persons, entries FROM cohorts.rates WHERE cohort = 'all' AND outcome = 'death'") == size


def test_a_look_back_holds_its_first_day_and_all_of_its_last_but_not_the_index_day(con):
    assert having(con, "cancer_before") == {"first_day", "afternoon"}


def test_with_no_window_the_index_day_counts(con):
    assert having(con, "cancer_ever") == {"first_day", "afternoon", "same_day", "too_early"}


def test_equal_purchases_are_two_records_but_one_occasion(con):
    assert having(con, "two_purchases") == having(con, "by_name") == {"fatal"}
    assert having(con, "two_drug_days") == set()


def test_each_unit_has_its_own_threshold(con):
    assert having(con, "raised") == {"fatal", "first_day"}


def test_a_result_given_as_a_limit_meets_only_what_it_must(con):
    assert (having(con, "over_90"), having(con, "under_100")) == ({"fatal"}, {"moved"})


@pytest.mark.parametrize(
    ("outcome", "person", "expected"),
    [
        ("infarction", "afternoon", (30, "event")),
        ("infarction", "too_early", (30, "censored")),
        ("infarction", "same_day", (30, "censored")),
        ("infarction", "fatal", (5, "event")),
        ("stroke", "fatal", (5, "death")),
        ("death", "fatal", (5, "event")),
        ("death", "dies_at_entry", (0, "event")),
        ("readmission", "dies_at_entry", (0, "death")),
        ("readmission", "fatal", (3, "event")),
        ("readmission", "moved", (0, "event")),
        ("death", "dies_late", (40, "event")),
        ("stroke", "dies_late", (30, "censored")),
        ("stroke", "open_ended", (0, "censored")),
        ("readmission", "same_day_twice", (3852, "censored")),
    ],
)
def test_how_follow_up_ends(con, outcome, person, expected):
    assert ending(con, outcome, person) == expected


def test_an_event_in_the_index_stay_is_prior(con):
    assert rows(con, "SELECT person_id FROM cohorts.outcomes WHERE outcome = 'infarction' AND prior_event") == [
        ("same_day",)
    ]


def test_a_merged_transfer_is_no_readmission(con):
    query = """SELECT index_date FROM cohorts."Överförda patienter" WHERE person_id = 'moved'"""
    assert rows(con, query) == [(date(2010, 6, 15),)]
    assert ending(con, "readmission", "moved", "Överförda patienter") == (10, "event")


def test_age_is_in_completed_years(con):
    assert rows(con, "SELECT age FROM cohorts.all_analysis WHERE person_id = 'newborn'") == [(0,)]


def test_the_analysis_view_has_scores_flags_and_the_users_own_columns(con):
    columns = "charlson_score, charlson_myocardial_infarction, education, infarction_event"
    assert rows(con, f"SELECT {columns} FROM cohorts.all_analysis WHERE person_id = 'same_day'") == [(4, 1, "long", 0)]


def test_empty_cohorts_say_where_they_emptied(con):
    notes = " ".join(message for (message,) in rows(con, "SELECT message FROM meta.notes"))
    assert 'nobody is empty: nobody is left after "Aged 140 or over"' in notes
    assert "[cohorts.unseen] entry.diagnosis matches nothing" in notes
    assert rows(con, "FROM cohorts.nobody_analysis") == rows(con, "FROM cohorts.unseen") == []
