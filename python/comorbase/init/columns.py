"""Recognise a table's columns by their names, and check them against their values."""

import re
from collections import Counter
from collections.abc import Callable

from comorbase.codes.systems import system_named, well_formed
from comorbase.ingest.names import DIAGNOSIS, NAMES
from comorbase.init.samples import Sample
from comorbase.readers.headers import fold

_DATES = ("birth_date", "death_date", "observed_from", "observed_to", "start_date", "end_date", "date")
_DATE = re.compile(
    r"\d{1,4}[-./ ]+\w{1,9}[-./ ]+\d{2,4}.*|\d{4}[-./]\d\d?[-./]\d.*|\d{1,2}[A-Za-z]{3}\d{2}.*|\w{3,9} \d+\w*, \d{4}.*"
    r"|\d{8}(T?\d{4,6}|[ :].*|\.0)?|-?\d{5}([.,]\d+)?"
)
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_PRIMARY = re.compile("prim|princ|main|haupt|aktion|^(pdx|hdia|hd$|c?adiag)")
_UNCONFIRMED = re.compile("adm|referr|aufnahme|henvis|death|cause")
_ABOUT_CODES = re.compile(
    "^num|number|count$|^n[or]?(of)?(diag|dx|proc)|(desc|description|text|title|name|group|poa)\\d*$"
)
_PROCEDURE = re.compile(r"proc|oper|opcs|^(pc|pr|op|opr|ops|cpt|copr)(code)?\d*$")


def _mostly(values: list[str], fits: Callable[[str], object], share: float = 0.8) -> bool:
    return sum(bool(fits(value)) for value in values) >= share * len(values)


def _fits(meaning: str, values: list[str]) -> bool:
    if meaning in _DATES:
        return _mostly(values, _DATE.fullmatch)
    if meaning in ("age", "birth_year", "sequence", "position"):
        return _mostly(values, _NUMBER.fullmatch, 0.97)
    if meaning == "name":
        return _mostly(values, re.compile(r"[^\W\d_]{4}").search)
    if meaning == "atc":
        return _mostly(values, lambda value: well_formed(value.upper(), "atc"))
    if meaning == "system":
        return bool(values) and _mostly(values, system_named)
    if meaning in ("sex", "role", "died", "age_unit"):
        return 0 < len(set(values)) <= 12 and not any(map(_DATE.fullmatch, values))
    return True


def recognise(sample: Sample) -> dict[str, str]:
    """The column for each meaning that the table has. No column has two."""
    found: dict[str, str] = {}
    for meaning, patterns in NAMES.items():
        named = (name for pattern in patterns for name in sample.columns if re.fullmatch(pattern, fold(name)))
        fitting = (name for name in named if name not in found.values() and _fits(meaning, sample.columns[name]))
        if column := next(fitting, None):
            found[meaning] = column
    return found


def systems_of(values: list[str]) -> Counter[str]:
    """How many values start with a code of each system. "either" counts those that fit ICD-9 and ICD-10 alike."""
    counts: Counter[str] = Counter()
    for value, rows in Counter(values).items():
        code = re.split(r"[\s,;|†*+!-]", value.upper().lstrip("\"'=["))[0].rstrip(".\"']")
        nine = well_formed(code, "icd9") or re.fullmatch(r"\d{1,2}(\.\d{1,2})?|\d{4,5}\.0", code)
        ten = well_formed(code, "icd10")
        if nine or ten:
            counts["either" if nine and ten else "icd9" if nine else "icd10"] += rows
        elif well_formed(code, "icd10-dk"):
            counts["icd10-dk"] += rows
    return counts


def _holds_codes(values: list[str], *systems: str) -> bool:
    counts = systems_of(values)
    return sum(counts[system] for system in systems or counts) >= 0.6 * len(values)


def diagnosis_columns(sample: Sample, taken: set[str]) -> tuple[list[str], list[str]]:
    """The columns of diagnosis codes, the primary first, and those left out as admitting diagnoses or causes of death.

    Many numbers look like ICD-9 codes, so these count only under a name that says so.
    """
    free = {name: values for name, values in sample.columns.items() if name not in taken and not _is_other(name)}
    named = [name for name in free if re.search(f"{DIAGNOSIS}(?!betes|stolic)|^(pdx|hd|nd)\\d*$", fold(name))]
    named = named or [name for name in free if re.fullmatch(r"(code|kode)s?\d*", fold(name))]
    found = [name for name in named if _holds_codes(free[name]) and not _is_small_numbers(free[name])]
    if not any(free[name] for name in found):
        letters = ("icd10", "icd10-dk", "either")
        found = [
            name for name, values in free.items() if _has_several_letters(values) and _holds_codes(values, *letters)
        ]
    left_out = [name for name in found if _UNCONFIRMED.search(fold(name))]
    kept = [name for name in found if name not in left_out]
    return sorted(kept, key=lambda name: not is_primary(name)), left_out


def _is_other(name: str) -> bool:
    return bool(_ABOUT_CODES.search(fold(name)) or _PROCEDURE.search(fold(name)))


def _is_small_numbers(values: list[str]) -> bool:
    """Flags and counts."""
    return bool(values) and all(value.isdigit() and len(value) < 3 for value in values)


def _has_several_letters(values: list[str]) -> bool:
    """Ids such as P001 have the form of ICD-10 codes, but always the same letter."""
    return len({re.sub(r"\d.*", "", value) for value in values}) > 2


def is_primary(name: str) -> bool:
    return bool(_PRIMARY.search(fold(name)))


def procedure_columns(sample: Sample, taken: set[str]) -> list[str]:
    """The columns of procedure codes."""
    free = [name for name in sample.columns if name not in taken and not _ABOUT_CODES.search(fold(name))]
    found = [name for name in free if _PROCEDURE.search(fold(name))]
    if not found and _PROCEDURE.search(sample.name):
        found = [name for name in free if "code" in fold(name)]
    is_code = re.compile(r"(?=.*\d)[\w.-]{2,9}").fullmatch
    found = [name for name in found if _mostly(sample.columns[name], is_code)]
    found = [name for name in found if not _is_small_numbers(sample.columns[name])]
    return found if any(sample.columns[name] for name in found) else []
