"""Tell columns of diagnoses from columns of other codes.

A column is read without a question only if its name and its values agree. If only one of them speaks for
diagnoses, that is a doubt. Columns that differ in a number are judged together.
"""

import re
from collections import Counter
from dataclasses import dataclass, field

from comorbase.codes.catalogue import look_up
from comorbase.codes.clean import Cell
from comorbase.codes.plausible import doubt
from comorbase.codes.systems import well_formed
from comorbase.ingest.names import ABOUT_CODES, FILES, OTHER_CODES
from comorbase.init.columns import families, holds_dates, mostly
from comorbase.init.samples import Sample, words
from comorbase.readers.headers import fold

_SAYS_DIAGNOSIS = re.compile(r"diag|dgns|dx|dia(?![a-z])|condition|^[hn]d_?\d*$")
_SAYS_CODE = re.compile(r"icd|(^|_)[ck]odes?_?\d*$")
_ONLY_CODE = re.compile(r"icd|^[ck]odes?_?\d*$")
_PRIMARY = re.compile("prim|princ|prncp|main|haupt|aktion|^(pdx|hdia|hd$|c?adiag)")
_IS_CODE = re.compile(r"(?=.*\d)[\w.-]{2,18}([ ,;|]+[\w.-]+)*")
_FILES_OF = {"causes of death": FILES["deaths"], "procedures": FILES["procedures"], "vaccines": OTHER_CODES["vaccines"]}
_FILES_OF |= {"DRGs": "drg", "ICPC": "icpc", "drugs": FILES["drugs"], "lab tests": FILES["labs"]}


@dataclass
class Codes:
    """What a table's columns of codes hold."""

    diagnoses: list[str] = field(default_factory=list)
    procedures: list[str] = field(default_factory=list)
    doubtful: dict[str, str] = field(default_factory=dict)
    """Columns that may hold diagnoses, each with the reason to doubt it."""
    others: dict[str, str] = field(default_factory=dict)
    """Columns that hold none, each with what it holds."""


def _read(word: str) -> tuple[str, str] | None:
    """A code's system and text. The system "either" stands for the form that ICD-9 and ICD-10 share."""
    if re.fullmatch(r"\d{1,2}(\.\d{1,2})?", word):
        word = re.sub(r"^\d+", lambda number: number[0].zfill(3), word)
    word = re.sub(r"(?<=^\d{4})\.0$|(?<=^\d{5})\.0$|(?<=\d)\.?X*$", "", word)
    nine, ten = well_formed(word, "icd9"), well_formed(word, "icd10")
    if code := nine or ten:
        return "either" if nine and ten else "icd9" if nine else "icd10", code
    return ("icd10-dk", code) if (code := well_formed(word, "icd10-dk")) else None


def _words(value: str) -> list[str]:
    return re.split(r"[\s,;|†*+!\"'-]+", value.upper().lstrip("\"'=["))


def codes_in(values: list[str]) -> Counter[tuple[str, str]]:
    """How many values start with each code."""
    counts: Counter[tuple[str, str]] = Counter()
    for value, rows in Counter(values).items():
        if code := _read(_words(value)[0]):
            counts[code] += rows
    return counts


def has_both_systems(values: list[str]) -> bool:
    """Whether many cells give a code of each system, as "428.0, I50.9" does."""
    systems = ({code[0] for word in _words(value) if len(word) > 2 and (code := _read(word))} for value in values)
    return sum({"icd9", "icd10"} <= own for own in systems) > 0.1 * len(values)


def _is_known(system: str, code: str, length: int) -> bool:
    """National versions add characters to ICD-10, so only its first few count."""
    nine = system in ("icd9", "either") and any(look_up("icd9", own, {})[0] for own in (code, f"0{code}"))
    return nine or (system != "icd9" and look_up("icd10", code[:length], {})[0])


def _known(codes: Counter[tuple[str, str]], length: int) -> int:
    return sum(rows for code, rows in codes.items() if _is_known(*code, length))


def _other_kind(name: str, file: str) -> str | None:
    """What the column's name, or else its file's, says that it holds if not diagnoses."""
    kinds = [kind for kind, pattern in OTHER_CODES.items() if re.search(pattern, name)]
    if _SAYS_DIAGNOSIS.search(name):  # such as a postoperative diagnosis, or one that comes with a prescription
        kinds = [kind for kind in kinds if kind != "procedures"]
        return next(iter(kinds), "causes of death" if _is_only("causes of death", file) else None)
    of_file = (kind for kind in _FILES_OF if _is_only(kind, file) and (_SAYS_CODE.search(name) or "death" in kind))
    return next(iter(kinds), None) or next(of_file, None)


def _is_only(kind: str, file: str) -> bool:
    return bool(re.search(_FILES_OF[kind], file)) and not re.search(f"{FILES['diagnoses']}|{FILES['stays']}", file)


def _judge(name: str, values: list[str], file: str) -> tuple[str, str]:
    """The field of Codes that a column belongs in, and why. Neither for a column that has nothing to do with codes."""
    about = re.search(ABOUT_CODES, fold(name))
    says_diagnosis = _SAYS_DIAGNOSIS.search(name) and not about
    named = says_diagnosis or (_ONLY_CODE.search(name) and not about)
    if holds_dates(values) or (values and all(value.isdigit() and len(value) < 3 for value in values) and not named):
        return "", ""
    codes = codes_in(values)
    # Ids such as P001 have the form of ICD-10, but always the same letter. Any number may look like ICD-9.
    letters = {code[0] for system, code in codes if system != "icd9"}
    full = sum(system == "icd9" and len(code) > 3 for system, code in codes)
    looks_so = (len(letters) > 2 or full > 20) and _known(codes, 3) >= (0.95 if full > 20 else 0.8) * len(values)
    if kind := _other_kind(name, file):
        if kind == "procedures" and not about and mostly(values, _IS_CODE.fullmatch):
            return "procedures", ""
        return ("others", kind) if values and (named or looks_so or kind == "ICPC") else ("", "")
    if not named:
        return ("doubtful", "its values are ICD codes, but its name does not say of what") if looks_so else ("", "")
    if not values:
        return ("diagnoses", "") if says_diagnosis or "icd" in name else ("", "")
    if all(value.isdigit() and len(value) < 3 for value in values):
        return "", ""  # flags and counts
    if codes.total() < 0.1 * len(values):
        snomed = mostly(values, re.compile(r"\d{3,15}[01]0\d").fullmatch)
        return "others", "SNOMED" if snomed else "no ICD codes"
    tens = [(Cell("icd10", (code,), "ok"), rows) for (system, code), rows in codes.items() if system != "icd9"]
    if len(tens) == len(codes) and doubt(tens):
        return "others", "ICPC"
    if (known := _known(codes, 3)) < 0.9 * codes.total() or codes.total() < 0.7 * len(values):
        return "doubtful", f"ICD has only {known:,} of its first {len(values):,} values"
    if says_diagnosis or "icd" in name or re.search(f"{FILES['diagnoses']}|dx|icd", file):
        return "diagnoses", ""
    if all(system != "icd9" for system, _ in codes) and _known(codes, 4) >= 0.9 * codes.total():
        return "diagnoses", ""
    return "doubtful", "procedures, vaccines and DRGs have such codes too, and its name does not tell"


def code_columns(sample: Sample, taken: set[str]) -> Codes:
    found = Codes()
    for family in families(name for name in sample.columns if name not in taken):
        values = [value for name in family for value in sample.columns[name] if value.strip("-_&")]
        verdict, why = _judge(words(family[0]), values, sample.name)
        if verdict in ("diagnoses", "procedures"):
            getattr(found, verdict).extend(family)
        elif verdict:
            getattr(found, verdict).update(dict.fromkeys(family, why))
    for names in (found.diagnoses, found.procedures):
        if not any(sample.columns[name] for name in names):
            names.clear()
    found.diagnoses.sort(key=lambda name: not is_primary(name))
    return found


def is_primary(name: str) -> bool:
    return bool(_PRIMARY.search(fold(name)))
