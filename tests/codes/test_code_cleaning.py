"""Raw cells to codes."""

import csv
import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from comorbase.codes.clean import clean, clean_other, procedure_codes
from comorbase.codes.systems import system_named
from comorbase.errors import UserError


def cells(system, *raws):
    return clean([(raw, system, 1) for raw in raws], "codes.csv")


def codes(system, *raws):
    return [" ".join(cell.codes) for cell in cells(system, *raws)]


@pytest.mark.parametrize(
    ("system", "raw", "expected"),
    [
        *(("icd10", raw, "I509") for raw in (" i50.9 ", "I509", "I50.9", "I50,9", "I50 9", "\u00a0I50.9", "Ｉ５０.９")),
        *(("icd10", raw, "I509") for raw in ('="I50.9"', "'I509", "I50.9!", "I50.9-", "I50.9 - Heart failure")),
        *(("icd10", raw, "I50") for raw in ("I50.-", "I50.", "I50X", "I50.x", "I50--")),
        ("icd10", "E11.2† N08.3*", "E112 N083"),
        ("icd10", "E11.2+N08.3*", "E112 N083"),
        ("icd10", "I50.9, J44.9", "I509 J449"),
        ("icd10", "['I509', 'J449', 'I509']", "I509 J449"),
        ("icd10", "I50.9;NA;", "I509"),
        ("icd10", "T07.XXXA", "T07XXXA"),
        ("icd10", "C7A.00", "C7A00"),
        ("icd10", "D509", "D509"),
        ("icd10-dk", "DE112", "E112"),
        ("icd10-dk", "DD509", "D509"),
        ("icd10-dk", "D509", "D509"),
        ("icd10-dk", "di50.9a", "I509A"),
        ("icd9", "496-", "496"),
        ("icd9", "412--", "412"),
        ("icd9", "250.xx", "250"),
        ("icd9", "v42.0", "V420"),
        ("icd9", "E849.7", "E8497"),
        *(("icd9", raw, "4280") for raw in ("428,0", "4280.0", "4,280", "4.280", "4 280", "4.28E+03")),
        ("icd9", "428.0,496", "4280 496"),
    ],
)
def test_spellings(system, raw, expected):
    assert codes(system, raw) == [expected]


@pytest.mark.parametrize("raw", [None, "", " ", "?", "NA", "n/a", "NULL", ".", "-", "#N/A"])
def test_missing(raw):
    assert cells("icd10", raw)[0].status == "missing"


@pytest.mark.parametrize(
    "raw", ["I5O", "I50.O", "I5", "heart failure", "I50.9 and J44.9", "I50.9 Q", "I20-I25", "I50, J4"]
)
def test_a_cell_that_is_partly_understood_is_malformed(raw):
    assert cells("icd10", raw)[0][1:3] == ((), "malformed")


def test_zeros_are_restored_among_dotted_codes_and_bare_categories():
    assert codes("icd9", "42", "38.9", "428.0", "389", "8", "V42.0") == ["042", "0389", "4280", "389", "008", "V420"]
    assert codes("icd9", "42", "389") == ["042", "389"]


@pytest.mark.parametrize("column", [("389", "4280", "25000"), ("42", "4280"), ("389.0", "4280.0"), ("7054", "4280")])
def test_undotted_codes_that_lost_zeros_are_refused(column):
    with pytest.raises(UserError, match="lost their leading zeros"):
        cells("icd9", *column)


def test_undotted_codes_that_kept_their_zeros_pass():
    assert codes("icd9", "0389", "389", "4280") == ["0389", "389", "4280"]
    assert codes("icd9", "496", "428", "4280") == ["496", "428", "4280"]
    assert codes("icd9", "4280.0", "496.0") == ["4280", "496"]


@pytest.mark.parametrize(
    ("declared", "column", "likely"),
    [
        ("icd10", ("4280", "25000", "V420"), "icd9"),
        ("icd10", ("I509", "4280"), "icd9"),
        ("icd10", ("DE112", "DD509"), "icd10-dk"),
        ("icd9", ("E119", "I509"), "icd10"),
    ],
)
def test_the_wrong_system_is_an_error_that_names_the_likely_one(declared, column, likely):
    with pytest.raises(UserError, match=f"--system {likely}\\)"):
        cells(declared, *column)


def test_a_minority_of_another_system_is_an_error_but_one_placeholder_is_not():
    with pytest.raises(UserError, match="ICD-9"):
        clean([("I509", "icd10", 950), ("4280", "icd10", 30), ("25000", "icd10", 20)], "")
    assert clean([("I509", "icd10", 950), ("999", "icd10", 50)], "")[1].status == "malformed"


def test_every_official_code_is_well_formed(shared):
    with gzip.open(shared / "icd_reference/oracle/codes_tested.csv.gz", "rt") as file:
        values = [(row["code"], row["system"].split("_")[0].removesuffix("cm"), 1) for row in csv.DictReader(file)]
    changed = {
        raw: cell.codes for (raw, _, _), cell in zip(values, clean(values, ""), strict=True) if cell.status != "ok"
    }
    assert changed == {"J09X": ("J09",), "M01X": ("M01",)}


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text("DEIVX0159.,- †*", max_size=12) | st.text(max_size=6), st.sampled_from(["icd9", "icd10", "icd10-dk"]))
def test_what_comes_out_is_clean(raw, system):
    try:
        [cell] = cells(system, raw)
    except UserError:
        return
    assert bool(cell.codes) == (cell.status in ("ok", "repaired"))
    assert all(code.isascii() and code.isalnum() and code == code.upper() and len(code) >= 3 for code in cell.codes)


def test_names_of_systems():
    names = [9, "9.0", "ICD-9-CM", "icd9cm", 10, "10.0", " ICD10 ", "ICD-10-CM", "icd10-dk", "11", "", None]
    assert list(map(system_named, names)) == [*["icd9"] * 4, *["icd10"] * 4, "icd10-dk", None, None, None]


def test_procedures_and_drugs():
    assert list(map(clean_other, [" a10ba02", "36.1-", "NA", None])) == ["A10BA02", "361", None, None]


@pytest.mark.parametrize(
    ("raw", "codes"),
    [
        ("KFNG05\nKFNG02", ["KFNG05", "KFNG02"]),
        ("36.06 00.66; 36.06", ["3606", "0066"]),
        ("5-470.11 Appendektomie", ["5-47011"]),
        ("0DTNFZZ Resection; KFNG05 Stent", ["0DTNFZZ", "KFNG05"]),
        ("COVID-19 test; 12-lead ECG", ["COVID-19TEST", "12-LEADECG"]),
        ("KFNG 05", ["KFNG05"]),
        ("0DT J4ZZ", ["0DTJ4ZZ"]),
        ("NA", []),
    ],
)
def test_procedures_that_share_a_cell_are_not_run_together(raw, codes):
    assert procedure_codes(raw) == codes


def test_national_fillers_are_stripped_and_a_range_is_no_code():
    texts = ["C61X-", "G309-D", "B24+1", "J45-P", "C16.9+0", "E11.2+ N08.3*", "I50-I51", "E11-9"]
    codes = [cell.codes for cell in clean([(text, "icd10", 1) for text in texts], "x")]
    assert codes == [("C61",), ("G309",), ("B24",), ("J45",), ("C169",), ("E112", "N083"), (), ()]
