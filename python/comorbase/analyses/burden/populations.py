"""Standard populations, and the user's table of population counts."""

import re
from collections.abc import Callable
from itertools import product
from pathlib import Path

from comorbase.codes.tables import read_table
from comorbase.errors import UserError
from comorbase.ingest.words import meaning
from comorbase.readers.numbers import read_numbers

STANDARDS = {
    "esp2013": "the European Standard Population of 2013",
    "who2000": "WHO's World Standard Population of 2000 to 2025",
}
_ESP = [1000, 4000, *[5500] * 3, 6000, 6000, 6500, *[7000] * 4, 6500, 6000, 5500, 5000, 4000, 2500, 1500, 800, 200]
_WHO = [8860, 8690, 8600, 8470, 8220, 7930, 7610, 7150, 6590, 6040, 5370, 4550, 3720, 2960, 2210, 1520, 910, 440, 150]
_WEIGHTS = {
    "esp2013": dict(zip([0, 1, *range(5, 100, 5)], _ESP, strict=True)),
    "who2000": dict(zip(range(0, 105, 5), [*_WHO, 40, 5], strict=True)),
}
_AGE = re.compile(
    r"(?:(?:<|under) ?(?P<under>\d{1,2})|(?:>=|≥)? ?(?P<low>\d{1,3})(?:\.0)?(?: ?(?:-|–|to) ?(?P<high>\d{1,3}))?)"
    r" ?[-+]? ?(?:years?)? ?(?:\+|(?:and|or) (?:over|older|more))?"
)
_TOTAL = re.compile(r"total|all( ages)?|both( sexes)?")
_OPEN_FROM = 99
"""A last band that reaches this age holds everyone older."""

Counts = dict[tuple[int, str, int], float]
"""Persons by year, sex and the age at which their band begins."""
Note = Callable[[str], None]


def standard(choice: str | Path, note: Note) -> dict[int, float]:
    """Persons by the age at which their band begins."""
    if isinstance(choice, str):
        return {age: float(weight) for age, weight in _WEIGHTS[choice].items()}
    if not choice.suffix:
        raise UserError(f'[burden] standard is "{choice.name}". Write "esp2013", "who2000", or the name of a file.')
    weights = {age: count for (_, _, age), count in _read(choice, [], "[burden] standard", note).items()}
    if not all(weights.values()):
        raise UserError(f"[burden] standard: {choice.name} has an age band with no persons. Merge it with the next.")
    return weights


def counts(path: Path, note: Note) -> Counts:
    found = _read(path, ["year", "sex"], "[burden] population", note)
    years, sexes, ages = (sorted({key[place] for key in found}) for place in range(3))
    for year, sex, age in product(years, sexes, ages):
        if (year, sex, age) not in found:
            raise UserError(
                f"[burden] population: {path.name} has no row for {year}, sex {sex} and age {age}. Every year and sex "
                "needs the same age bands. Write 0 where there is nobody."
            )
    return found


def _read(path: Path, groups: list[str], asker: str, note: Note) -> Counts:
    rows = read_table(path, [*groups, "age", "persons"], asker)
    parts = [(at, row) for at, row in rows if not any(_TOTAL.fullmatch(_text(row, key)) for key in ("sex", "age"))]
    if len(parts) < len(rows):
        note(f"{path.name} has {len(rows) - len(parts):,} rows of totals, which are not used.")
    found: Counts = {}
    ends: dict[int, tuple[str, int]] = {}
    for (at, row), persons in zip(parts, _numbers(parts, asker), strict=True):
        place, year, sex = f"{asker}: {at}", _text(row, "year").removesuffix(".0"), meaning("sex", _text(row, "sex"))
        if groups and not re.fullmatch(r"[12]\d{3}", year):
            raise UserError(f'{place}: "{year}" is no year. Write it as 2015.')
        if groups and not sex:
            raise UserError(f'{place}: "{row["sex"] or ""}" is no sex. Write F or M.')
        if not (age := _AGE.fullmatch(_text(row, "age"))):
            raise UserError(
                f'{place}: "{row["age"] or ""}" is no age. Write 67, 65-69 or 90+. A spreadsheet turns 5-9 into a '
                "date: there, write only the age at which each band begins."
            )
        low = int(age["low"] or 0)
        if age["high"] or age["under"]:
            ends[low] = place, int(age["high"] or int(age["under"]) - 1)
        key = (int(year), str(sex), low) if groups else (0, "", low)
        if key in found:
            raise UserError(f"{place} repeats an earlier row's {', '.join([*groups, 'age'])}. Add such rows up first.")
        found[key] = persons
    starts = sorted({age for _, _, age in found})
    if not starts:
        raise UserError(f"{asker}: {path.name} has only totals. It needs a row for each age band.")
    for low, following in zip(starts, [*starts[1:], None], strict=True):
        place, high = ends.get(low, ("", None))
        if high is not None and (high + 1 != following if following else high < _OPEN_FROM):
            advice = f"the next begins at {following}" if following else f"none follows. Write the last as {low}+"
            raise UserError(f"{place}: this age band ends at {high}, but {advice}.")
    return found


def _text(row: dict[str, str | None], column: str) -> str:
    return " ".join((row.get(column) or "").lower().split())


def _numbers(rows: list[tuple[str, dict[str, str | None]]], asker: str) -> list[float]:
    """Persons come whole, so 1,234 and 1.234 are thousands, unless another cell has decimals."""
    texts = [_text(row, "persons") for _, row in rows]
    whole = [re.fullmatch(r"\d+|[1-9]\d{0,2}([.,' ]\d{3})+", text) for text in texts]
    if all(whole):
        return [float(re.sub(r"\D", "", text)) for text in texts]
    commas = any(re.search(r",\d+$", text) for text, plain in zip(texts, whole, strict=True) if not plain)
    numbers = read_numbers(texts, "," if commas else ".", False, asker)
    for (at, _), text in zip(rows, texts, strict=True):
        if (value := numbers[text].value) is None or value < 0 or numbers[text].comparator:
            raise UserError(f'{asker}: {at}: "{text}" is no number of persons. Write 0 where there is nobody.')
    return [numbers[text].value or 0.0 for text in texts]
