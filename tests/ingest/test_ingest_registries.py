"""Synthetic deliveries in the shape of well-known registries, each read by a short study file."""

import pytest
from ingesting import rows, rules, run

import comorbase
from comorbase.errors import UserError

SPAN = "data_start = 2008-01-01\ndata_end = 2020-12-31\n"
SWEDISH = """
[source.persons]
path = "SCB_Grunduppgifter.txt"
columns = { person_id = "LopNr", birth_date = "FodelseArMan", sex = "Kon" }
values.sex = { 1 = "M", 2 = "F" }

[source.deaths]
path = "UT_R_DORS_*"
columns = { person_id = "LopNr", death_date = "DODSDAT" }

[[source.stays]]
path = "UT_R_PAR_SV_*"
columns = { person_id = "LopNr", stay_id = "#line", start_date = "INDATUMA", end_date = "UTDATUMA" }
constants.kind = "inpatient"

[[source.stays]]
path = "UT_R_PAR_OV_*"
columns = { person_id = "LopNr", stay_id = "#line", start_date = "INDATUMA" }
constants.kind = "outpatient"

[source.diagnoses]
path = "UT_R_PAR_*"
columns = { person_id = "LopNr", stay_id = "#line", code = "DIAGNOS" }
primary = "HDIA"

[source.drugs]
path = "UT_R_LMED_*"
columns = { person_id = "LopNr", date = "EDATUM" }
"""
ENGLISH = """
[source.persons]
path = "HES_APC_*.txt"
columns = { person_id = "TOKEN_PERSON_ID", birth_date = "MYDOB" }
values.sex = { 1 = "M", 2 = "F" }

[source.deaths]
path = "ONS_deaths.csv"
columns = { person_id = "TOKEN_PERSON_ID", death_date = "REG_DATE_OF_DEATH" }

[source.stays]
path = "HES_APC_*.txt"
episodes = true
columns.person_id = "TOKEN_PERSON_ID"
columns.stay_id = ["TOKEN_PERSON_ID", "ADMIDATE"]
columns.start_date = "ADMIDATE"
columns.end_date = "EPIEND"

[source.diagnoses]
path = "HES_APC_*.txt"
columns = { stay_id = ["TOKEN_PERSON_ID", "ADMIDATE"], code = "DIAG_*" }
primary = "DIAG_01"

[source.procedures]
path = "HES_APC_*.txt"
columns = { stay_id = ["TOKEN_PERSON_ID", "ADMIDATE"], code = "OPERTN_*", date = "OPDATE_01" }
"""
CLAIMS = """
system = "icd9"
stays.path = "claims.csv"
stays.columns = { person_id = "patient_id", stay_id = "claim_id", start_date = "admission_date", end_date = "dis*" }
diagnoses = { path = "claims.csv", columns = { stay_id = "claim_id", code = "ICD9_DGNS_CD_*" } }
procedures = { path = "claims.csv", columns = { stay_id = "claim_id", code = "ICD9_PRCDR_CD_*" } }
"""
DISCHARGES = """
[source.diagnoses]
path = "sid.csv"
primary = "I10_DX1"
columns = { person_id = "patient_id", date = "discharge_date", code = "I10_DX*", present_on_admission = "DXPOA*" }
"""
PRIMARY_CARE = """
persons = { path = "patients.csv", columns.person_id = "patient_id" }
diagnoses.columns = { person_id = "patient_id", code = "icpc_code" }
"""
FAILURE = "SELECT count(DISTINCT person_id) FROM core.diagnoses WHERE category = 'I50'"
REPEATED = "SELECT stay_id FROM core.diagnoses GROUP BY stay_id, code HAVING count(*) > 1"


@pytest.fixture
def read(shared, tmp_path):
    def refreshed(folder, keys):
        study = tmp_path / "study.toml"
        study.write_text(f"[source]\npath = '{shared / 'layouts' / folder}'\n{SPAN}{keys}", encoding="utf-8")
        return run(study)

    return refreshed


def test_swedish(read):
    con = read("swedish", SWEDISH)
    assert rows(con, "SELECT count(*), count(death_date) FROM core.persons") == [(3000, 644)]
    assert rules(con, "deaths") == {"death_date gives only a month": 4}
    assert rows(con, "SELECT kind, count(*) FROM core.stays GROUP BY 1") == [("inpatient", 6960), ("outpatient", 2373)]
    assert rows(con, "SELECT count(*) FROM core.drugs") == [(28_444,)]
    assert rows(con, "SELECT count(*) FROM core.diagnoses WHERE role = 'primary'") == [(9333,)]
    assert (rows(con, FAILURE), rows(con, REPEATED), rows(con, "FROM quality.rejects")) == ([(113,)], [], [])


def test_english(read):
    con = read("english", ENGLISH)
    assert rows(con, "SELECT count(*), count(death_date) FROM core.persons") == [(2043, 324)]
    assert rows(con, "SELECT rows_read, rows_kept FROM quality.tables WHERE source = 'stays'") == [(10_334, 6955)]
    assert rows(con, "SELECT min(year(date)) FROM core.procedures") == [(2008,)]
    assert (rows(con, FAILURE), rows(con, REPEATED), rows(con, "FROM quality.rejects")) == ([(105,)], [], [])


def test_claims_keep_procedures_apart(read, shared):
    con = read("us_claims", CLAIMS)
    assert rows(con, "SELECT (SELECT count(*) FROM core.diagnoses), count(*) FROM core.procedures") == [(120, 60)]
    file = shared / "layouts/us_claims/claims.csv"
    assert not comorbase.score(file, "patient_id", "ICD9_DGNS_*", system=9, quiet=True).score.any()
    with pytest.raises(UserError, match="no ICD-9 diagnoses"):
        comorbase.score(file, "patient_id", "ICD9_*", system=9, quiet=True)


def test_each_flag_goes_with_its_diagnosis(read, shared):
    given = [line.split(",") for line in (shared / "layouts/us_discharges/sid.csv").read_text().splitlines()[1:]]
    expected = [(line[0], line[4 + n], line[7 + n] == "Y") for line in given for n in range(3)]
    con = read("us_discharges", DISCHARGES)
    assert rows(con, "SELECT person_id, code, present_on_admission FROM core.diagnoses") == sorted(expected)


def test_primary_care_is_not_taken_for_icd(read):
    with pytest.raises(UserError, match=r"does not hold ICD codes.*ICPC"):
        read("primary_care", PRIMARY_CARE)
