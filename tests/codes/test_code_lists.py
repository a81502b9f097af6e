"""Which codes a list holds, and which lists are refused."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from comorbase.codes.catalogue import look_up
from comorbase.codes.lists import Resolver, builtin_lists, describe_spec
from comorbase.codes.patterns import Span
from comorbase.codes.spec import CodeTable
from comorbase.engine import keys
from comorbase.engine.steps import Step
from comorbase.errors import UserError
from comorbase.study.file import load_study
from support import write_study

CODES = ["C00", "C269", "C27", "E11", "E110", "E112", "E1121", "E113", "I20", "I251", "I252", "I2529", "I50", "I509"]


def held(spec, named=None, system="icd10", mixed=False, among=CODES):
    found = Resolver(system, named or {}, mixed).resolve(spec, "here")
    return " ".join(code for code in among if found.holds(code))


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        *((spelling, "I50 I509") for spelling in ("I50", "i50", "I50.x", "I50*", "I50.-", "I50%", "DI50", "I5*")),
        *((spelling, "C00 C269") for spelling in ("C00-C26", "C00 – C26", "C00..C26", "C00.x-C26.x", "C00 to C26")),
        ("E11.0-E11.2", "E110 E112 E1121"),
        ("E10-E11.2", "E110 E112 E1121"),
        (["I20-I25", "!I25.2"], "I20 I251"),
        (["!I25.2", "I25"], "I251"),
        (["heart_failure", "C*"], "C00 C269 C27 I50 I509"),
        (["I20-I50", "!charlson.myocardial_infarction"], "I20 I251 I50 I509"),
    ],
)
def test_entries(spec, expected):
    assert held(spec) == expected


def test_named_lists_nest_and_may_extend_a_built_in_one():
    named = {"ischaemic": ["I20-I25", "!I25.2"], "heart_failure": ["heart_failure", "E11.3"], "I20": ["I20"]}
    assert held(["ischaemic", "I25.29"], named) == "I20 I251 I2529"
    assert held("heart_failure", named) == "E113 I50 I509"
    with pytest.raises(UserError, match='"one" includes itself'):
        held("one", {"one": ["two"], "two": ["one"]})


def test_a_code_belongs_to_its_own_system():
    spec = CodeTable(icd9=["V42.0"], icd10=[])
    assert held(spec, system="icd9", mixed=True, among=["V420"]) == "V420"
    assert held(spec, system="icd10", mixed=True, among=["V420"]) == ""


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        (["I50", "I5O"], {}, r'"I5O" is not a well-formed ICD-10 code.*Did you mean "I50"'),
        (["I5"], {}, '"I5" is not'),
        (["I25-I20"], {}, '"I25-I20" is not'),
        (["I50, I51"], {}, "Write each on its own"),
        (["428"], {}, "looks like ICD-9"),
        (["42"], {"system": "icd9"}, '"42" is not'),
        ("heart_failur", {}, 'Did you mean "heart_failure"'),
        (["!I50"], {}, "only exceptions"),
        (["I50"], {"system": "icd9", "mixed": True}, "ICD-9 records would be missed"),
        (CodeTable(icd10=["I50"]), {"system": "icd9", "mixed": True}, r"no ICD-9 codes.*icd9 = \[\]"),
        ("metformin", {}, "has no ICD-10 codes"),
    ],
)
def test_mistakes(spec, options, message):
    with pytest.raises(UserError, match=message):
        held(spec, **options)


def test_drugs_and_procedures():
    assert held(["A10", "!insulin"], system="atc", among=["A10AB01", "A10BA02", "C10AA01"]) == "A10BA02"
    assert held(["36.1", "KFNG"], system="procedure", among=["3611", "362", "KFNG05"]) == "3611 KFNG05"


def test_lists_from_files(tmp_path):
    path = tmp_path / "list.csv"
    path.write_text(
        '\ufeffHeart failure\r\n\r\nSystem;Code;Term\r\nICD-10;"I50, I20 - I25";x\r\n10;!I25.2;\r\n9;428;\r\n'
    )
    assert held(CodeTable(file=path), mixed=True) == "I20 I251 I50 I509"
    assert held(CodeTable(file=path, icd10=["!I20"]), mixed=True) == "I251 I50 I509"
    assert held(CodeTable(file=path), system="icd9", mixed=True, among=["4280", "410"]) == "4280"
    path.write_text("icd\nI50\nI5O\n")
    with pytest.raises(UserError, match='needs a column "code"'):
        held(CodeTable(file=path))
    with pytest.raises(UserError, match=r'list.csv, row 2: "I5O"'):
        held(CodeTable(file=path, column="icd"))
    with pytest.raises(UserError, match="has no ICD-9 codes"):
        held(CodeTable(file=path, column="icd", system="icd10"), system="icd9", mixed=True)


def test_built_in_lists_cover_both_systems_with_codes_that_exist():
    for name, table in builtin_lists().items():
        for system in ["atc"] if table.atc else ["icd9", "icd10"]:
            spans = Resolver(system, {}).resolve(name, name).spans()
            assert spans
            if system != "atc" and "." not in name:
                assert all(look_up(system, end, {})[0] for span in spans for end in span), name


@settings(max_examples=200, derandomize=True, deadline=None)
@given(*[st.text("012", min_size=3, max_size=5)] * 3)
def test_a_range_holds_a_code_if_it_holds_all_that_the_code_stands_for(low, high, code):
    inside = low.ljust(6, " ") <= code.ljust(6, " ") and code.ljust(6, "~") <= high.ljust(6, "~")
    assert Span(low, high).holds(code) == inside


def test_a_step_depends_only_on_the_lists_that_it_reaches(tmp_path):
    def fingerprint(inner, other):
        text = f'[codes]\nouter = ["inner"]\ninner = ["{inner}"]\nother = {{ file = "{other}" }}'
        text += '\n[cohorts.a]\nentry = "outer"\ninclude = "other"'
        study = load_study(write_study(tmp_path, text))
        entry, include = (
            keys.declared(study, Step("", keys=[key, "study.codes"], section="cohorts")) for key in ("entry", "include")
        )
        assert keys.files_in(include) == [tmp_path / other]
        return entry, keys.files_in(entry)

    assert fingerprint("I50", "a.csv") == fingerprint("I50", "b.csv") != fingerprint("I51", "a.csv")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{ icd9 = [428.0] }", "as text in quotes"),
        ("{ icd11 = ['x'] }", 'no key "icd11"'),
        ("{}", "empty"),
        ("[]", "1 item"),
    ],
)
def test_mistakes_in_the_study_file(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        load_study(write_study(tmp_path, f"[codes]\nmine = {text}"))


def test_labels():
    assert describe_spec(CodeTable(icd9=["410"], icd10=["I25", "!I25.2"])) == "ICD-9 410; ICD-10 I25, not I25.2"
