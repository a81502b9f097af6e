"""Who belongs to an index disease and what their profile is: tiny registries and the expected rows."""

from datetime import date

import pytest

from comorbase.errors import UserError
from support import build

PERSONS = """
    person_id,sex,birth_date,death_date,observed_from
    first_day,F,1950-01-02,,2000-01-01
    last_day,M,1950-01-01,,2000-01-01
    too_early,F,1950-01-01,,2000-01-01
    too_late,F,1950-01-01,,2000-01-01
    newcomer,M,1950-01-01,,2010-06-02
    just_covered,M,2005-06-01,,2010-06-01
    dies,F,1930-01-01,2013-01-01,2000-01-01
    past_the_end,F,1950-01-01,,2000-01-01
"""
DIAGNOSES = """
    person_id,code,date
    first_day,J45.0,2011-01-01
    first_day,E11,2010-12-31
    first_day,I10,2011-01-01
    first_day,K21.0,2014-12-31
    first_day,K21.9,2014-12-31
    first_day,M54,2015-01-01
    first_day,R05,2012-01-01
    last_day,J45.9,2015-07-01
    last_day,I10,2016-01-01
    last_day,F17.2,2016-01-01
    too_early,J45,2010-12-31
    too_early,J45,2012-01-01
    too_late,J45,2016-01-01
    newcomer,J45,2012-06-01
    just_covered,J45.1,2012-06-01
    dies,J45.9,2012-01-01
    dies,I50,2013-01-01
    past_the_end,J45,2015-07-02
"""
SOURCE = '[source]\npath = "data"\ndata_start = 2000-01-01\ndata_end = 2019-06-30\n'


@pytest.fixture(scope="module")
def con(tmp_path_factory):
    study = """
[codes]
heart = ["I10", "I50"]
[cohorts.hypertension]
entry = { diagnosis = "I10" }
[subgroups]
index_codes = ["j45", "J45.9", "heart", "C50"]
cohort = "hypertension"
index_start = 2011-01-01
index_end = 2016-01-01
split_codes = ["J45.0", "J45.1"]
exclude_codes = ["F17"]
follow_from_index = true
"""
    return build(tmp_path_factory.mktemp("rules"), study + SOURCE, persons=PERSONS, diagnoses=DIAGNOSES)


def rows(con, query):
    return con.execute(query).fetchall()


def test_each_rule_leaves_out_whom_it_should(con):
    assert rows(con, "SELECT rule, persons FROM subgroups.attrition WHERE index_code = 'J45' ORDER BY step") == [
        ("Has the index disease", 8),
        ("First record on or after 2011-01-01 and before 2016-01-01", 6),
        ("Covered for 24 months before it, or from birth", 5),
        ("The data run for 48 months from it", 4),
    ]
    query = "SELECT person_id, index_date, age, age_band FROM subgroups.cohort WHERE index_code = 'J45' ORDER BY 1"
    assert rows(con, query) == [
        ("dies", date(2012, 1, 1), 82, "80-89"),
        ("first_day", date(2011, 1, 1), 60, "60-69"),
        ("just_covered", date(2012, 6, 1), 7, "0-9"),
        ("last_day", date(2015, 7, 1), 65, "60-69"),
    ]


def test_a_profile_holds_the_categories_and_split_codes_of_the_half_open_window(con):
    query = (
        "SELECT person_id, list(feature ORDER BY feature) FROM subgroups.profiles WHERE index_code = 'J45' GROUP BY 1"
    )
    assert dict(rows(con, query)) == {
        "first_day": ["I10", "J450", "K21"],
        "last_day": ["I10", "J45"],
        "just_covered": ["J451"],
        "dies": ["I50", "J45"],
    }
    query = "SELECT age_band, codes, persons FROM subgroups.diagnosis_counts WHERE index_code = 'J45' ORDER BY ALL"
    assert rows(con, query) == [("0-9", 1, 1), ("60-69", 2, 1), ("60-69", 3, 1), ("80-89", 2, 1)]


def test_subcodes_lists_and_cohorts_are_index_diseases_and_small_ones_are_skipped_with_the_reason(con):
    found = rows(con, "SELECT index_code, persons, skipped FROM subgroups.diseases ORDER BY 1")
    assert [row[:2] for row in found] == [("C50", 0), ("J45", 4), ("J459", 2), ("heart", 2), ("hypertension", 1)]
    assert all("min_persons" in reason for _, _, reason in found)
    assert rows(con, "SELECT feature FROM subgroups.features WHERE index_code = 'heart' ORDER BY 1") == [
        ("J450",),
        ("K21",),
    ]
    assert rows(con, "SELECT count(*) FROM meta.notes WHERE message LIKE 'Skipped J45%'") == [(1,)]


def test_only_those_followed_to_the_landmark_are_followed_from_it(con):
    query = """SELECT origin, days, event FROM subgroups.survival_times
        WHERE index_code = 'J45' AND person_id IN ('dies', 'first_day') ORDER BY ALL"""
    end = date(2019, 6, 30)
    assert rows(con, query) == [
        ("index", 366, True),
        ("index", (end - date(2011, 1, 1)).days, False),
        ("landmark", (end - date(2015, 1, 1)).days, False),
    ]


def test_the_default_index_diseases_are_the_commonest_outside_chapters_o_to_z(tmp_path):
    held = {"V58": "abcd", "780": "abcd", "401": "abc", "250": "bc", "428": "a"}
    diagnoses = [{"person_id": person, "code": code} for code, persons in held.items() for person in persons]
    diagnoses += [{"person_id": "a", "code": f"428.{digit}"} for digit in range(4)]
    study = '[subgroups]\ncommonest = 2\n[source]\npath = "data"\nsystem = "icd9"\ncalendar = "none"'
    con = build(tmp_path, study, diagnoses=diagnoses)
    assert rows(con, "SELECT index_code, persons FROM subgroups.diseases ORDER BY 1") == [("250", 2), ("401", 3)]


MIXED = (
    "person_id,code,system,date\na,4280,9,2012-01-01\na,4019,9,2012-01-01\nb,I509,10,2016-01-01\nc,I10,10,2016-01-01"
)


def test_mixed_systems_are_skipped_without_a_crosswalk_and_joined_with_one(tmp_path):
    study = '[subgroups]\nindex_codes = ["I50"]\nwashout_months = 0\n[source]\npath = "data"\ncalendar = "shifted"\n'
    con = build(tmp_path / "without", study, diagnoses=MIXED)
    assert "crosswalk" in rows(con, "SELECT skipped FROM meta.steps WHERE step = 'subgroups.choose'")[0][0]
    (tmp_path / "gem.txt").write_text("4280  I509    10000\n4019  I10     10000\n")
    con = build(tmp_path, study + 'crosswalk = "gem.txt"', diagnoses=MIXED)
    assert rows(con, "SELECT person_id FROM subgroups.cohort ORDER BY 1") == [("a",), ("b",)]
    assert rows(con, "SELECT person_id, feature FROM subgroups.profiles") == [("a", "I10")]


@pytest.mark.parametrize(
    ("keys", "calendar", "message"),
    [
        ('index_codes = ["I5O"]', "shared", "index_codes.*letter O"),
        ('index_codes = ["J45.0", "j450"]', "shared", "J450 is given twice"),
        ('split_codes = ["J45"]', "shared", "split_codes.*below a category"),
        ('cohort = "nobody"', "shared", "no cohort is named"),
        ("index_start = 2011-01-01", "shifted", "calendar dates"),
        ("index_start = 2011-01-01\nindex_end = 2011-01-01", "shared", "index_end must be after"),
        ("window_months = 0", "shared", "window_months"),
        ("permutations = 500", "shared", "Set permutations to 1001"),
    ],
)
def test_mistakes_name_the_key(tmp_path, keys, calendar, message):
    with pytest.raises(UserError, match=message):
        build(tmp_path, f'[subgroups]\n{keys}\n[source]\npath = "data"\ncalendar = "{calendar}"', diagnoses=DIAGNOSES)


@pytest.mark.parametrize(("follow_to", "days"), [("coverage", 364), ("last_encounter", 1096)])
def test_children_covered_from_birth_count_and_a_gap_restarts_the_washout_and_ends_follow_up(tmp_path, follow_to, days):
    lives = {  # birth, and periods of coverage
        "infant": ("2011-09-01", "2011-09-01 2019-06-30"),
        "registered_late": ("2011-09-01", "2011-09-20 2019-06-30"),
        "moved_in": ("2011-01-01", "2011-09-01 2019-06-30"),
        "returned": ("1950-01-01", "2000-01-01 2009-12-31", "2011-01-01 2019-06-30"),
        "abroad": ("1950-01-01", "2000-01-01 2011-12-01", "2013-01-01 2019-06-30"),
        "leaves": ("1950-01-01", "2000-01-01 2012-12-30", "2014-01-01 2019-06-30"),
    }
    con = build(
        tmp_path,
        f'[subgroups]\nindex_codes = ["J45"]\nfollow_from_index = true\nfollow_to = "{follow_to}"\n{SOURCE}',
        persons=[{"person_id": who, "sex": "F", "birth_date": life[0]} for who, life in lives.items()],
        coverage=[
            dict(zip(("person_id", "observed_from", "observed_to"), (who, *period.split()), strict=True))
            for who, life in lives.items()
            for period in life[1:]
        ],
        diagnoses=[{"person_id": who, "code": "J45", "date": "2012-01-01"} for who in lives]
        + [{"person_id": "leaves", "code": "I10", "date": "2015-01-01"}],
    )
    assert rows(con, "SELECT list(person_id ORDER BY person_id) FROM subgroups.cohort") == [
        (["infant", "leaves", "registered_late"],)
    ]
    assert rows(con, "SELECT origin, days FROM subgroups.survival_times WHERE person_id = 'leaves'") == [
        ("index", days)
    ]
    assert rows(con, "SELECT age_band, persons FROM subgroups.registry_demographics ORDER BY 1") == [
        ("0-9", 3),
        ("60-69", 3),
    ]


def test_profiles_can_be_held_to_the_registrys_commonest_categories(tmp_path):
    held = {"J45": "abcd", "I10": "aefg", "E11": "bef", "K21": "ab"}
    diagnoses = [{"person_id": person, "code": code} for code, persons in held.items() for person in persons]
    study = '[subgroups]\nindex_codes = ["J45"]\nprofile_commonest = 3\n[source]\npath = "data"\ncalendar = "none"'
    con = build(tmp_path, study, diagnoses=diagnoses)
    assert rows(con, "SELECT feature FROM subgroups.features ORDER BY 1") == [("E11",), ("I10",)]
