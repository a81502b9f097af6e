"""The danish-lpr preset, on synthetic files in the documented layouts."""

import tomllib
from datetime import date

import pytest
from preset_support import ingested, left_out

from comorbase.errors import UserError
from comorbase.init import init_study

LPR_F = {
    "kontakter": "DW_EK_KONTAKT,CPR,DATO_START\n1,007,20200301\n9,007,20200401",
    "diagnoser": "DW_EK_KONTAKT,DIAGNOSEKODE,DIAGNOSETYPE,SENERE_AFKRAEFTET\n1,DJ450,A,Nej\n9,DN185,A,Nej",
}
REGISTERS = {
    "lpr_adm1990": "PNR,RECNUM,D_INDDTO,D_UDDTO,C_PATTYPE,C_INDM\n007,2,01MAY1990,02MAY1990,0,1",
    "lpr_adm2018": """
        PNR,RECNUM,D_INDDTO,D_UDDTO,C_PATTYPE,C_INDM
        007,1,2018-01-01,2018-01-05,0,1
        visitor,3,2018-02-01,2018-02-01,2,1
    """,
    "lpr_diag1990": "RECNUM,C_DIAG,C_DIAGTYPE\n2,25000,A",
    "lpr_diag2018": """
        RECNUM,C_DIAG,C_DIAGTYPE
        1,DE112,A
        1,DD509,B
        1,DR060,H
        1,DE112,+
        3,DS525,A
        3,EUA1,B
    """,
    "t_psyk_adm": "v_cpr,k_recnum,d_inddto,d_uddto,c_pattype\n008,1,2017-01-01,2017-03-01,2",
    "t_psyk_diag": "v_recnum,c_diag,c_diagtype\n1,DF200,A",
    "lpr_a_kontakt": """
        dw_ek_kontakt,pnr,kont_starttidspunkt,kont_sluttidspunkt,kont_type,lprindberetningssystem
        1,007,2020-03-01 08:00:00,2020-03-02 14:00:00,ALCA00,LPR3
        2,007,2018-01-01 08:00:00,2018-01-05 14:00:00,0,LPR2
    """,
    "lpr_a_diagnose": """
        dw_ek_kontakt,diag_kode,diag_kode_type,senere_afkraeftet
        1,DJ450,A,Nej
        1,DC349,B,Ja
        1,DI489B,B,
        2,DE112,A,Nej
    """,
    **LPR_F,
    "bef201712": "pnr,koen,foed_dag\n007,2,1950-03-04\n008,1,1960-01-01",
    "bef201812": "pnr,koen,foed_dag\n007,2,1950-03-04\n008,1,1960-01-01\n009,1,2018-01-01",
    "dod": "pnr,doddato\n007,2020-06-01",
    "vnds": "pnr,indud_kode,haend_dato\n008,U,01JAN2005\n008,I,01FEB2010\n008,U,01JAN2019",
    "lmdb2018": "pnr,eksd,atc\n007,2018-01-06,A10BA02",
    "lab_forsker": """
        patient_cpr,samplingdate,analysiscode,value,unit
        007,2018-01-02,NPU27300,"58,5",mmol/mol
        007,2018-01-02,DNK35302,>90,mL/min
        007,2018-01-02,NPU27300,Annulleret,
    """,
    "lpr_sksopr": "recnum,c_opr,d_odto\n3,KNCJ65,2018-02-01",
}


@pytest.fixture(scope="module")
def con(tmp_path_factory):
    folder = tmp_path_factory.mktemp("danish")
    return ingested(folder, "danish-lpr", keys="data_start = 1977-01-01\ndata_end = 2020-12-31", **REGISTERS)


def test_diagnoses_are_joined_to_their_contacts_and_lose_one_d(con):
    query = "SELECT code, person_id, stay_id, role, date FROM core.diagnoses ORDER BY 1"
    assert con.execute(query).fetchall() == [
        ("D509", "007", "lpr2-1", "secondary", date(2018, 1, 5)),
        ("E112", "007", "lpr2-1", "primary", date(2018, 1, 5)),
        ("F200", "008", "psyk-1", "primary", date(2017, 3, 1)),
        ("I489B", "007", "lpr3-1", "secondary", date(2020, 3, 2)),
        ("J450", "007", "lpr3-1", "primary", date(2020, 3, 2)),
        ("N185", "007", "lpr3-9", "primary", date(2020, 4, 1)),
        ("S525", "visitor", "lpr2-3", "primary", date(2018, 2, 1)),
    ]


def test_what_is_left_out_is_counted(con):
    rules = ["retracted later", "referral diagnosis", "supplementary code", "ICD-8 code", "external cause, not ICD-10"]
    repeats = {"also in LPR2": 1, "also in LPR_A": 1}
    assert left_out(con, "diagnoses") == dict.fromkeys(rules, 1) | repeats
    assert left_out(con, "stays") == repeats


def test_persons_come_from_yearly_snapshots_deaths_and_migrations(con):
    assert con.execute("SELECT person_id, sex, observed_from, observed_to FROM core.persons ORDER BY 1").fetchall() == [
        ("007", "F", date(1977, 1, 1), date(2020, 6, 1)),
        ("008", "M", date(1977, 1, 1), date(2019, 1, 1)),
        ("009", "M", date(2018, 1, 1), date(2020, 12, 31)),
        ("visitor", None, date(1977, 1, 1), date(2020, 12, 31)),
    ]


def test_other_registers(con):
    kinds = con.execute(
        "SELECT stay_id, kind FROM core.stays WHERE stay_id IN ('lpr2-1', 'lpr2-3', 'psyk-1')"
    ).fetchall()
    assert dict(kinds) == {"lpr2-1": "inpatient", "lpr2-3": "emergency", "psyk-1": "outpatient"}
    assert con.execute("SELECT test, comparator, value FROM core.labs ORDER BY 1").fetchall() == [
        ("DNK35302", ">", 90),
        ("NPU27300", None, 58.5),
    ]
    assert con.execute("SELECT atc FROM core.drugs").fetchall() == [("A10BA02",)]
    assert con.execute("SELECT person_id, code FROM core.procedures").fetchall() == [("visitor", "KNCJ65")]


def test_one_pair_of_files_is_enough_and_init_recognises_it(tmp_path):
    con = ingested(tmp_path, "danish-lpr", **LPR_F)
    assert con.execute("SELECT person_id, code FROM core.diagnoses ORDER BY 2").fetchall() == [
        ("007", "J450"),
        ("007", "N185"),
    ]
    study = init_study(tmp_path / "data", tmp_path / "new.toml", {}, check=False).study
    assert tomllib.loads(study.read_text())["source"]["preset"] == "danish-lpr"


def test_the_newer_registers_of_deaths_and_moves_are_read_and_others_are_questioned(tmp_path):
    files = {
        "lpr3a_kontakt": "dw_ek_kontakt,pnr,kont_starttidspunkt\n1,a,2019-03-01\n2,b,2019-03-01\n3,c,2019-03-01",
        "lpr3a_diagnose": "dw_ek_kontakt,diag_kode,diag_type,senere_afkraeftet\n1,DK650O,A,Nej",
        "dodsaars": "pnr,d_dodsdto\na,2019-06-01",
        "dodsaarsager": "pnr,doedsdato\nc,2020-06-01",
        "vnds_ud": "pnr,haend_dato\nb,2019-09-01",
        "vnds_ind": "pnr,haend_dato\nb,2020-09-01",
    }
    keys = "data_start = 2019-01-01\ndata_end = 2020-12-31"
    with ingested(tmp_path, "danish-lpr", keys=keys, **files) as con:
        assert con.execute("SELECT code FROM core.diagnoses").fetchall() == [("K650O",)]
        ends = con.execute("SELECT person_id, observed_to::VARCHAR FROM core.coverage ORDER BY ALL").fetchall()
    assert ends == [("a", "2019-06-01"), ("b", "2019-09-01"), ("b", "2020-12-31"), ("c", "2020-06-01")]
    with pytest.raises(UserError, match=r"priv_adm\.csv: looks like contacts"):
        ingested(tmp_path, "danish-lpr", keys=keys, priv_adm="pnr,recnum,d_inddto\na,1,2019-01-01")
