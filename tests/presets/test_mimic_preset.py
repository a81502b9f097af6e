"""The mimic-iv preset, on a few synthetic rows."""

from datetime import date

from preset_support import ingested, left_out

TABLES = {
    "patients": "subject_id,gender,anchor_age,anchor_year,dod\n1,F,18,2150,2150-03-05",
    "admissions": """
        subject_id,hadm_id,admittime,dischtime,deathtime,admission_type,hospital_expire_flag
        1,10,2150-03-01 08:10:00,2150-03-05 14:00:00,2150-03-05 14:00:00,URGENT,1
        1,11,2150-03-05 14:01:00,2150-03-06 03:00:00,2150-03-05 14:00:00,URGENT,1
    """,
    "diagnoses_icd": "subject_id,hadm_id,seq_num,icd_code,icd_version\n1,10.0,1,I469,10\n1,11,1,Z529,10\n1,10\n"
    "1,10,2,I10,10",
    "d_labitems": "itemid,label,fluid\n5,Troponin T,Blood",
    "labevents": """
        subject_id,itemid,charttime,value,valuenum,valueuom,comments
        1,5,2150-03-01 09:00:00,,,ng/mL,<0.01.  cTropnT > 0.10 ng/mL suggests Acute MI.
        1,5,2150-03-02 09:00:00,___,0.3,ng/mL,cTropnT > 0.10 ng/mL suggests Acute MI.
        1,5,2150-03-03 09:00:00,,,ng/mL,GREATER THAN 20 NG/ML.
        1,5,2150-03-04 09:00:00,,,ng/mL,>5 HOURS OLD SO NOT RUN.
    """,
    "transfers": "subject_id,hadm_id,intime\n1,10,2150-03-01",
}


def test_ages_limits_donors_and_short_lines(tmp_path):
    con = ingested(tmp_path, "mimic-iv", **TABLES)
    assert con.execute("SELECT birth_date, age FROM core.persons").fetchall() == [(date(2132, 1, 1), 18)]
    assert con.execute("SELECT stay_id, age, died FROM core.stays").fetchall() == [("10", 18, True)]
    assert left_out(con, "diagnoses") == {"its stay was dropped": 1, "fewer values than the header has columns": 1}
    assert con.execute("SELECT file, line FROM quality.rejects").fetchall() == [("diagnoses_icd.csv", 4)]
    labs = con.execute("SELECT comparator, value FROM core.labs ORDER BY date").fetchall()
    assert labs == [("<", 0.01), (None, 0.3), (">", 20)]
