"""The omop preset, on a few rows and on two public data sets."""

from datetime import date

import duckdb
import pytest
from preset_support import ingested, left_out

TABLES = {
    "PERSON": """
        person_id,gender_concept_id,year_of_birth,month_of_birth,day_of_birth
        1,8532,1950,3,4
        -2,8507,1960,,
    """,
    "observation_period": """
        person_id,observation_period_start_date,observation_period_end_date
        1,2000-01-01,2001-01-01
        1,2010-01-01,2020-01-01
        -2,2010-01-01,2019-06-01
    """,
    "death": "person_id,death_date\n-2,2019-06-01",
    "visit_occurrence": """
        visit_occurrence_id,person_id,visit_concept_id,visit_start_date,visit_end_date
        10,1,9201,2012-01-01,2012-01-09
        11,1,9202,2018-01-01,2018-01-01
        12,-2,9203,2018-02-01,2018-02-02
    """,
    "concept": """
        concept_id,concept_name,vocabulary_id,concept_code
        0,No matching concept,None,No matching concept
        100,Heart failure,ICD10CM,I50.9
        101,Something,SNOMED,123456
        102,Kidney transplant status,ICD10CM,Z94.0
        103,Cough,ICPC,R05
        200,Glucose in blood,LOINC,2339-0
        201,Glucose in urine,LOINC,2350-7
        300,Metformin,RxNorm,6809
    """,
    "condition_occurrence": "person_id,visit_occurrence_id,condition_start_date,"
    """condition_source_value,condition_source_concept_id,condition_status_concept_id
1,10,2012-01-01,4280   ,0,32902
1,10,2012-01-05,V420,0,0
1,11,2018-01-01,local 77,100,32902
1,11,2018-01-01,E875,0,32908
1,11,2018-01-01,123456,101,0
1,11,2018-01-01,R05,103,0
1,11,2018-01-01,Sinus rhythm,0,0
1,11,2018-01-01,C34.9,0,32899
-2,12,2018-02-01,E883,0,0
-2,,2018-03-01,E88.3,0,0""",
    "observation": """
        person_id,observation_date,observation_source_concept_id
        1,2019-01-01,102
        1,2019-01-01,101
    """,
    "measurement": """
        person_id,measurement_date,measurement_concept_id,value_as_number,operator_concept_id,unit_source_value
        1,2018-01-01,200,5.4,,mmol/L
        1,2018-01-01,201,2,4171756,mmol/L
        1,2018-01-01,201,,,
    """,
    "drug_exposure": "person_id,drug_exposure_start_date,drug_concept_id,drug_source_value\n1,2018-01-01,300,A10BA02",
    "procedure_occurrence": "person_id,procedure_date,procedure_source_value\n1,2012-01-02,88.54",
}


@pytest.fixture(scope="module")
def con(tmp_path_factory):
    return ingested(tmp_path_factory.mktemp("omop"), "omop", **TABLES)


def test_persons_are_covered_in_each_of_their_periods(con):
    query = "SELECT person_id, sex, birth_date, death_date, observed_from FROM core.persons ORDER BY 1"
    assert con.execute(query).fetchall() == [
        ("-2", "M", date(1960, 7, 1), date(2019, 6, 1), date(2010, 1, 1)),
        ("1", "F", date(1950, 3, 4), None, date(2000, 1, 1)),
    ]
    ends = con.execute("SELECT observed_to FROM core.coverage WHERE person_id = '1' ORDER BY 1").fetchall()
    assert ends == [(date(2001, 1, 1),), (date(2020, 1, 1),)]


def test_codes_get_their_system_from_the_concept_their_form_or_their_visit(con):
    assert con.execute("SELECT code, system, role, date FROM core.diagnoses ORDER BY 1").fetchall() == [
        ("4280", "icd9", "primary", date(2012, 1, 9)),
        ("E875", "icd10", "secondary", date(2018, 1, 1)),
        ("E883", "icd10", "secondary", date(2018, 3, 1)),
        ("I509", "icd10", "primary", date(2018, 1, 1)),
        ("V420", "icd9", "secondary", date(2012, 1, 5)),
        ("Z940", "icd10", "secondary", date(2019, 1, 1)),
    ]
    assert left_out(con, "diagnoses") == {
        "could be ICD-9 or ICD-10": 1,
        "not an ICD code": 1,
        "not an ICD code (ICPC)": 1,
        "not an ICD code (SNOMED)": 1,
        "preliminary diagnosis": 1,
    }


def test_other_tables(con):
    assert con.execute("SELECT test, comparator, value FROM core.labs ORDER BY 1").fetchall() == [
        ("Glucose in blood", None, 5.4),
        ("Glucose in urine", "<", 2),
    ]
    assert con.execute("SELECT atc, name FROM core.drugs").fetchall() == [("A10BA02", "Metformin")]
    assert con.execute("SELECT code FROM core.procedures").fetchall() == [("8854",)]
    kinds = con.execute("SELECT kind FROM core.stays ORDER BY stay_id").fetchall()
    assert kinds == [("inpatient",), ("outpatient",), ("emergency",)]


def test_read_codes_are_not_taken_for_icd(tmp_path):
    conditions = "person_id,condition_start_date,condition_source_value\n1,2018-01-01,H33..\n1,2018-01-01,C1093"
    con = ingested(tmp_path, "omop", person=TABLES["PERSON"], condition_occurrence=conditions)
    assert left_out(con, "diagnoses") == {"not an ICD code": 2}


def test_the_mimic_copy_keeps_its_billed_codes_each_in_the_right_system(tmp_path, shared):
    folder = shared / "mimic_iv_demo_omop"
    con = ingested(tmp_path, "omop", folder, 'calendar = "shifted"')
    # The preset does not use this: the standard vocabulary numbers ICD-9-CM from 44,800,000 on.
    expected = duckdb.execute(
        """SELECT if(condition_source_concept_id // 100000 = 448, 'icd9', 'icd10'), trim(condition_source_value),
            count(*)
        FROM read_csv(?) WHERE condition_type_concept_id = 32821 GROUP BY ALL ORDER BY ALL""",
        [str(folder / "condition_occurrence.csv.gz")],
    ).fetchall()
    assert (
        con.execute("SELECT system, code, count(*) FROM core.diagnoses GROUP BY ALL ORDER BY ALL").fetchall()
        == expected
    )
    assert sum(left_out(con, "diagnoses").values()) == 16_441 - 3833


def test_synthea_loads_and_says_that_it_has_no_icd(tmp_path, shared):
    con = ingested(tmp_path, "omop", shared / "eunomia_synthea27nj")
    assert left_out(con, "diagnoses") == {"not an ICD code (SNOMED)": 470}
    kept = dict(con.execute("SELECT source, rows_kept FROM quality.tables").fetchall())
    assert kept == {
        "persons": 28,
        "deaths": 3,
        "coverage": 28,
        "stays": 1791,
        "diagnoses": 0,
        "labs": 9107,
        "drugs": 883,
    }
    assert con.execute("SELECT count(*) FROM meta.notes WHERE message LIKE '%SNOMED%'").fetchall() == [(1,)]


def test_ids_with_decimals_national_vocabularies_and_diagnoses_among_procedures(tmp_path):
    tables = {
        "person": TABLES["PERSON"],
        "visit_occurrence": TABLES["visit_occurrence"],
        "concept": "concept_id\tconcept_name\tvocabulary_id\tconcept_code\n"
        '1\t"Open quote\tSNOMED\t1\n2\tVajaatoiminta\tICD10fi\tI50.9\n3\tDialysis "x"\tICD9CM\tV56.0',
        "condition_occurrence": "person_id,visit_occurrence_id,condition_start_date,condition_source_concept_id\n"
        "1,10.0,2012-01-01,2",
        "procedure_occurrence": "person_id,procedure_date,procedure_source_concept_id\n1,2013-01-01,3",
        "drug_exposure": "person_id,drug_exposure_start_date,drug_exposure_end_date,days_supply,drug_concept_id\n"
        "1,2018-01-01,2018-01-01,30,1\n1,2019-01-01,2019-01-10,,1\n1,2020-01-01,2020-01-01,,1\n"
        "1,2020-02-01,2020-02-01,-30,1",
    }
    con = ingested(tmp_path, "omop", **tables)
    assert con.execute("SELECT code, stay_id, date FROM core.diagnoses ORDER BY 1").fetchall() == [
        ("I509", "10", date(2012, 1, 9)),
        ("V560", None, date(2013, 1, 1)),
    ]
    assert left_out(con, "procedures") == {"read as a diagnosis": 1}
    assert con.execute("SELECT days_supply FROM core.drugs ORDER BY date").fetchall() == [(30,), (10,), (None,)]
