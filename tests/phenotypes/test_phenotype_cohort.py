from datetime import date

import pytest
from phenotype_data import ONLY_PHENOTYPES, ORDERED, notes, rows

from comorbase.errors import UserError
from comorbase.study.file import load_study
from support import build, command, write_study

DATES = """
washout_start = 2000-01-01
feature_start = 2003-01-01
target_start = 2006-01-01
target_end = 2009-01-01
"""
STAYS = """
    stay_id,person_id,start_date,end_date
    1,edges,2002-12-20,2003-01-01
    2,edges,2005-12-31,2005-12-31
    3,edges,2005-12-30,2006-01-01
    4,edges,2008-12-31,2008-12-31
    5,edges,2008-12-31,2009-01-01
    6,washout,2002-12-31,2002-12-31
    7,washout,2004-01-01,2004-01-01
    8,washout,2007-01-01,2007-01-01
    9,long ago,1999-12-31,1999-12-31
    10,long ago,2004-01-01,2004-01-01
    11,long ago,2007-01-01,2007-01-01
    12,no feature,2007-01-01,2007-01-01
    13,no target,2004-01-01,2004-01-01
    14,no target,2009-01-01,2009-01-01
"""
DIAGNOSES = """
    stay_id,code,role
    1,E11.2,primary
    1,E11.9,primary
    2,E11.9,secondary
    3,I50.0,primary
    3,E11.9,primary
    4,N18,
    5,C34,primary
    7,I10,primary
    9,J45,primary
    10,I10,secondary
    13,I10,primary
"""
ITEMS = "SELECT person_id, item, in_features FROM phenotypes.person_items ORDER BY ALL"


def registry(folder, keys):
    return build(folder, ONLY_PHENOTYPES + keys, stays=STAYS, diagnoses=DIAGNOSES)


def test_calendar_periods_are_half_open_and_a_stay_counts_on_its_last_day(tmp_path):
    con = registry(tmp_path, DATES)
    assert rows(con, "SELECT rule, persons FROM phenotypes.attrition ORDER BY step") == [
        ("In the registry", 5),
        ("No stay in the washout", 4),
        ("A stay in the feature period", 3),
        ("A stay in the target period", 2),
    ]
    assert rows(con, "SELECT person_id, first_target_stay FROM phenotypes.cohort ORDER BY 1") == [
        ("edges", date(2006, 1, 1)),
        ("long ago", date(2007, 1, 1)),
    ]
    assert rows(con, ITEMS) == [
        ("edges", "E11p", True),
        ("edges", "E11s", True),
        ("edges", "I50p", False),
        ("edges", "N18s", False),
        ("long ago", "I10s", True),
    ]
    assert "too little data for a network: the cohort has 2 persons" in notes(con)


def test_periods_from_each_first_stay(tmp_path):
    con = registry(tmp_path, "feature_months = 36\ntarget_months = 24")
    assert rows(con, "SELECT person_id, target_start, target_end FROM phenotypes.cohort ORDER BY 1") == [
        ("edges", date(2006, 1, 1), date(2008, 1, 1)),
        ("long ago", date(2002, 12, 31), date(2004, 12, 31)),
        ("washout", date(2005, 12, 31), date(2007, 12, 31)),
    ]
    assert rows(con, ITEMS) == [
        ("edges", "E11p", True),
        ("edges", "E11s", True),
        ("edges", "I50p", False),
        ("long ago", "I10s", False),
        ("long ago", "J45p", True),
        ("washout", "I10p", True),
    ]


def test_periods_by_order_with_icd9_e_codes_and_no_roles(tmp_path):
    stays = "stay_id,person_id,sequence\n1,a,10\n2,a,9\n3,a,11\n4,b,1"
    diagnoses = "stay_id,code\n2,E888.9\n2,250.01\n1,428.0\n3,250.00\n3,V58.67\n4,401.9"
    con = build(tmp_path, ONLY_PHENOTYPES + ORDERED + 'system = "icd9"', stays=stays, diagnoses=diagnoses)
    assert rows(con, ITEMS) == [("a", "250", True), ("a", "428", False), ("a", "E888", True), ("a", "V58", False)]
    assert rows(con, "SELECT step, persons FROM phenotypes.attrition ORDER BY 1") == [(0, 2), (2, 2), (3, 1)]


def test_an_empty_cohort_is_explained_with_no_traceback(tmp_path):
    study = write_study(tmp_path, "[phenotypes]" + DATES.replace("200", "201"), stays=STAYS, diagnoses=DIAGNOSES)
    result = command("refresh", study)
    said = " ".join(result.stderr.split())
    assert "the cohort is empty" in said
    assert "a stay in the feature period: 0" in said
    assert "Traceback" not in said


def test_mixed_code_systems_need_a_crosswalk(tmp_path):
    diagnoses = "person_id,date,code,system\na,2004-01-01,4280,9\na,2007-01-01,I509,10"
    assert "coding eras" in notes(build(tmp_path, ONLY_PHENOTYPES + DATES, diagnoses=diagnoses))


def test_calendar_dates_are_refused_for_shifted_data(tmp_path):
    with pytest.raises(UserError, match="Use feature_months and target_months"):
        registry(tmp_path, DATES + '[source]\npath = "data"\ncalendar = "shifted"')


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("feature_start = 2003-01-01", "also need target_start and target_end"),
        (DATES.replace("2009", "2006"), r"target_end \(2006-01-01\) must be later than target_start"),
        (DATES + "feature_months = 12", "feature_months belongs to"),
        ("target_months = 0", "target_months"),
        ("alpha_range = [2, 1]", "alpha_range must give the smaller value first"),
        ("max_order = 2\nmodel_order = 3", "model_order"),
    ],
)
def test_contradictory_keys_are_named(tmp_path, keys, message):
    with pytest.raises(UserError, match=message):
        load_study(write_study(tmp_path, "[phenotypes]\n" + keys))
