"""Read numbers that are not written plainly: >90, 5,4 and 1 234,5."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal, NamedTuple

from comorbase.errors import UserError

_COMPARATORS = {"≤": "<=", "≥": ">=", "=<": "<=", "=>": ">=", "=": None, "+": ">="}
_NUMBER = re.compile(r"(<=|>=|=<|=>|[<>≤≥=])? *([-+]?)([0-9.,' ]*[0-9])\.?([eE][-+]?[0-9]{1,2})?((?<=[0-9]{2})\+)?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([.,' ])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)([.,])[0-9]+)?")
_PLAIN = re.compile(r"[0-9]*([.,])?[0-9]+")
_NEARLY_A_NUMBER = re.compile(r"[<>=≤≥ -]*[0-9][0-9.,]* *(%|[^\W\d_]).*|\([0-9.,]+\)|[0-9.,]+-")


class Number(NamedTuple):
    value: float | None
    comparator: str | None = None
    problem: Literal["text", "unreadable", "ambiguous"] | None = None


def _marks(digits: str) -> set[str]:
    """The decimal marks under which these digits are a number."""
    marks = set()
    if plain := _PLAIN.fullmatch(digits):
        marks |= set(plain[1] or ".,")
    if grouped := _GROUPED.fullmatch(digits):
        marks |= set(grouped[2] or ".,") - {grouped[1]}
    return marks


def _value(digits: str, mark: str) -> str:
    return re.sub(f"[^0-9{mark}]", "", digits).replace(",", ".")


def read_numbers(texts: Iterable[str], decimal: str | None, has_points: bool, where: str) -> dict[str, Number]:
    """What each distinct text of a column means. has_points says that others of its values have a decimal point."""
    plain = {text: unicodedata.normalize("NFKC", text).replace("−", "-").strip() for text in sorted(texts)}
    matches = {text: _NUMBER.fullmatch(form) for text, form in plain.items()}
    marks = {text: _marks(match[3]) if match else set() for text, match in matches.items()}
    shown = {mark for found in marks.values() if len(found) == 1 for mark in found} | set("." * has_points)
    if shown == {","} and not any(marks[text] == {","} and "." in plain[text] for text in plain):
        for_points = {".", ","}  # decimal commas alone do not prove that a point groups thousands
    else:
        for_points = {","} if shown == {","} else {"."}
    numbers = {}
    for text, match in matches.items():
        if match is None or not marks[text]:
            numeric = match or _NEARLY_A_NUMBER.fullmatch(plain[text])
            numbers[text] = Number(None, None, "unreadable" if numeric else "text")
            continue
        comparator, sign, digits, exponent, plus = match.groups("")
        values = {mark: _value(digits, mark) for mark in marks[text]}
        if len(set(values.values())) > 1:
            chosen = {decimal} if decimal else for_points if "." in digits else shown
            if not chosen:
                raise UserError(
                    f'{where} has "{text}", in which the comma may mark decimals or thousands. '
                    'Set decimal = "," or "." in [source].'
                )
            values = {mark: values[mark] for mark in chosen}
        if len(set(values.values())) > 1:
            numbers[text] = Number(None, None, "ambiguous")
        else:
            limit = comparator or plus
            numbers[text] = Number(float(sign + values.popitem()[1] + exponent), _COMPARATORS.get(limit, limit or None))
    return numbers
