"""Whether the end of coverage is known, and what is withheld where it is not."""

import pytest

from support import build

DIAGNOSES = "person_id,code,date\na,I50,2020-01-01\nb,I50,2020-02-01\nb,I63,2020-06-01\nc,I50,2020-03-01"
OPEN = "person_id,death_date\na,\nb,\nc,2020-04-01"
LAST_RECORD = "person_id,death_date,observed_to\na,,2020-01-01\nb,,2020-06-01\nc,2020-04-01,2020-04-01"
GIVEN = "person_id,death_date,observed_to\na,,2020-12-01\nb,,2020-06-01\nc,2020-04-01,2020-04-01"


@pytest.mark.parametrize(
    ("keys", "persons", "records", "deaths"),
    [
        ("", GIVEN, None, None),
        ("data_end = 2020-12-31", LAST_RECORD, "Leave out observed_to", "Leave out observed_to"),
        ('calendar = "shifted"\ndeath_follow_up_days = 365', OPEN, "Add columns.observed_to = ", None),
    ],
)
def test_the_rule_names_the_line_to_add(tmp_path, keys, persons, records, deaths):
    con = build(tmp_path, f'[source]\npath = "data"\n{keys}', persons=persons, diagnoses=DIAGNOSES)
    [found] = con.execute("SELECT records_unknown, deaths_unknown FROM work.coverage_end").fetchall()
    for reason, line in zip(found, (records, deaths), strict=True):
        assert reason is None if line is None else line in reason


def test_rates_and_risks_are_withheld_with_the_line_to_add(tmp_path):
    study = '[cohorts.x]\nentry = "I50"\noutcomes = { death = true, stroke = "I63", readmission = true }'
    con = build(tmp_path, study, persons=OPEN, diagnoses=DIAGNOSES)
    for view in ("rates", "survival", "incidence", "risks"):
        assert con.execute(f"FROM cohorts.{view}").fetchall() == []
    query = "SELECT outcome, followed FROM cohorts.follow_up WHERE withheld LIKE '%Add data_end = %' ORDER BY 1"
    assert con.execute(query).fetchall() == [("death", True), ("readmission", False), ("stroke", True)]
