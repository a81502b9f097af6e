"""Cohorts that are entered during a stay, whose diagnoses are coded at its end."""

from datetime import date

from support import build

STUDY = """
    [source]
    path = "data"
    data_start = 2019-01-01
    data_end = 2021-12-31
    [cohorts.treated]
    entry = { drug = "C03", occurrence = "every" }
    follow_up_end = 2021-01-01
    [risk]
    cohort = "treated"
    buffer_months = 0
    target_days = 30
    outcomes = { failure = "I50", stay = { stay = true } }
"""
TABLES = {
    "stays": """
        person_id,stay_id,start_date,end_date
        cause,1,2020-01-01,2020-01-10
        later,2,2020-01-01,2020-01-10
        later,3,2020-01-20,2020-01-21""",
    "diagnoses": "stay_id,code\n1,I50\n2,J18\n3,I50",
    "drugs": "person_id,date,atc\ncause,2020-01-02,C03CA01\nlater,2020-01-02,C03CA01\nlater,2020-12-20,C03CA01",
}


def test_the_index_stay_is_no_outcome_and_no_window_passes_the_end_of_follow_up(tmp_path):
    with build(tmp_path, STUDY, **TABLES) as con:
        labels = con.execute("SELECT outcome, person_id, label, prior_outcome FROM risk.labels ORDER BY ALL").fetchall()
    assert labels == [
        ("failure", "cause", 0, True),
        ("failure", "later", 1, False),
        ("stay", "cause", 0, False),
        ("stay", "later", 1, False),
    ]


def test_those_who_must_be_discharged_alive_count_from_their_discharge(tmp_path):
    with build(tmp_path, STUDY.replace("follow_up_end = 2021-01-01", "discharged_alive = true"), **TABLES) as con:
        assert con.execute("SELECT min(target_start) FROM risk.instances").fetchall() == [(date(2020, 1, 11),)]
