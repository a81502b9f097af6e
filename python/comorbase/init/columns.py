"""Recognise a table's columns by their names, and check them against their values."""

import re
from collections.abc import Callable, Iterable

from comorbase.codes.systems import system_named, well_formed
from comorbase.ingest.names import NAMES, SIGNS
from comorbase.init.samples import Sample
from comorbase.readers.dates import read_spans
from comorbase.readers.headers import fold, matching

DAYS = ("date", "start_date", "end_date")
_LIFE = ("birth_date", "death_date")
_DATES = (*DAYS, *_LIFE, "observed_from", "observed_to", "episode_end", "emigration", "immigration")
_PLAINLY_A_DATE = (
    r"\d\d?[-./ ]+(\d\d?|[^\W\d]{3,9})[-./ ]+\d{2,4}\b.*|\d{4}[-./]\d\d?[-./]\d.*|\d{1,2}[A-Za-z]{3}\d{2}.*"
    r"|\w{3,9} \d+\w*, \d{4}.*|((18|19|20|21)\d\d[01]\d[0-3]\d|[0-3]\d[0-3]\d(19|20)\d\d)(T?\d{4,6}|[ :].*|\.0)?"
)
_DATE = re.compile(rf"{_PLAINLY_A_DATE}|\d{{1,4}}[-./ ]+\w{{1,9}}[-./ ]+\d{{2,4}}.*|\d{{8}}|-?\d{{5}}([.,]\d+)?")
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_MOST_WORDS = {"sex": 12, "role": 12, "age_unit": 12, "direction": 4, "died": 40}
_BY_VALUES_ALONE = {"sex": "(?i)m|f|male|female", "atc": r"[A-Z]\d\d[A-Z]{2}(\d\d)?"}


def mostly(values: list[str], fits: Callable[[str], object], share: float = 0.8) -> bool:
    return sum(bool(fits(value)) for value in values) >= share * len(values)


def holds_dates(values: list[str]) -> bool:
    """Whether the values are dates whatever their column is called."""
    return bool(values) and mostly(values, re.compile(rf"{_PLAINLY_A_DATE}|(19|20)\d\d-?(0\d|1[0-2])").fullmatch)


def fits(meaning: str, values: list[str]) -> bool:
    if meaning in _DATES:
        others = {value for value in values if not _DATE.fullmatch(value)}
        partial = read_spans(others, years=meaning in _LIFE)
        return mostly(values, lambda value: value not in others or value in partial)
    if meaning in ("person_id", "stay_id"):
        return len(values) < 50 or len(set(values)) > 2
    if meaning in ("age", "birth_year", "sequence", "position", "days_supply"):
        return mostly(values, _NUMBER.fullmatch, 0.97)
    if meaning == "name":
        return mostly(values, re.compile(r"[^\W\d_]{4}").search)
    if meaning == "atc":
        return mostly(values, lambda value: well_formed(value.upper(), "atc"))
    if meaning == "system":
        return bool(values) and mostly(values, system_named, 1)
    if meaning in _MOST_WORDS:
        return 0 < len(set(values)) <= _MOST_WORDS[meaning] and not any(map(_DATE.fullmatch, values))
    return True


def candidates(sample: Sample, meaning: str) -> list[str]:
    """The columns whose name and values both fit a meaning, the likeliest first."""
    patterns = NAMES.get(meaning) or SIGNS[meaning]
    named = dict.fromkeys(name for own in patterns for name in sample.columns if re.fullmatch(own, fold(name)))
    return [name for name in named if fits(meaning, sample.columns[name])]


def recognise(sample: Sample) -> dict[str, str]:
    """The column for each meaning that the table has. No column has two."""
    found: dict[str, str] = {}
    for meaning in (*NAMES, "days_supply"):
        if column := next((name for name in candidates(sample, meaning) if name not in found.values()), None):
            found[meaning] = column
    for meaning, form in _BY_VALUES_ALONE.items():
        free = {name: values for name, values in sample.columns.items() if name not in found.values()}
        own = [name for name, values in free.items() if len(set(values)) > 1 and _all_match(form, values)]
        if len(own) == 1:
            found.setdefault(meaning, own[0])
    return found


def _all_match(form: str, values: list[str]) -> bool:
    return all(re.fullmatch(form, value) for value in set(values))


def families(names: Iterable[str]) -> list[list[str]]:
    """The columns whose names differ only in their last number, as dx1 and dx2 do. ICD9 and ICD10 do not."""
    found: dict[str, list[str]] = {}
    for name in names:
        found.setdefault(_pattern(name), []).append(name)
    return list(found.values())


def _pattern(name: str) -> str:
    return name if re.search(r"(?i)icd_?(9|10)$", name) else re.sub(r"\d+$", "[0-9]*", name)


def shortest(names: list[str], sample: Sample) -> str | list[str]:
    """The columns as names and patterns. Files of other years may have more of a family than this one."""
    header, written = list(sample.columns), []
    for family in families(names):
        pattern = _pattern(family[0])
        exact = {header[place] for place in matching(pattern, header)} == set(family)
        written += [pattern] if exact and (len(family) > 2 or sample.files > 1) else family
    return written if len(written) > 1 else written[0]
