"""The marks of German outpatient diagnoses: how certain one is (G, V, Z, A), and its side (L, R, B).

Other countries end codes in the same letters, so a mark is read only where the user says which ones count.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from comorbase.errors import UserError

Unconfirmed = Literal["suspected", "excluded", "past"]
UNCONFIRMED: dict[Unconfirmed, str] = {
    "suspected": "suspected diagnosis (V)",
    "excluded": "excluded diagnosis (A)",
    "past": "past diagnosis (Z)",
}
NO_MARKS = "none"
APART = " §"
"""Stands between a cell and the mark that another column gives to all of it."""

_STATUS: dict[str, Unconfirmed] = {"V": "suspected", "A": "excluded", "Z": "past"}
_CODE = r"(?<![0-9A-Z.])([A-Z][0-9]{2}(?:[.,]?[0-9]{1,2})?)(?:\.?-+)?[†*+!]?"
_END = r"(?![0-9A-ZÄÖÜ.]|-[A-Z])"
_MARKED = re.compile(_CODE + r"[ ,/]*(?=[GVZALRB])[LRB]?[ ,/]*([GVZA])?(?:[ ,/]*[LRB])?" + _END)
_PLAINLY_MARKED = re.compile(_CODE + r"(?:[ ,/]+[GVZALRB]{1,2}|[LRB]?V[LRB]?)" + _END)
_ENDS_IN_G = re.compile(_CODE + r"[LRB]?G[LRB]?" + _END)


def check_setting(letters: str) -> str:
    """The setting in its usual form. Raises ValueError."""
    if letters.lower() == NO_MARKS:
        return NO_MARKS
    if not re.fullmatch("[VZA]*G[VZA]*", letters.upper()):
        raise ValueError(f'write "G", "GZ" or other letters of GVZA beside G, or else "{NO_MARKS}"')
    return letters.upper()


def without_marks(text: str, counting: str) -> tuple[str, Unconfirmed | None]:
    """A cell without its marks and without the codes that do not count, and why the first of those does not."""
    text, apart, mark = text.partition(APART)
    if apart and mark not in set(counting):
        return ("", _STATUS[mark]) if mark in _STATUS else (APART, None)
    left_out = []

    def settle(found: re.Match[str]) -> str:
        if found[2] and found[2] not in counting:
            left_out.append(_STATUS[found[2]])
            return ""
        return found[1]

    rest = _MARKED.sub(settle, text)
    if not left_out:
        return rest, None
    return rest.strip(" ,;|/") if re.search("[A-Z][0-9]{2}", rest) else "", left_out[0]


def is_marked(text: str) -> bool:
    """Whether a code has a mark after a space or in another column, or ends in V."""
    return APART in text or bool(_PLAINLY_MARKED.search(text))


def refuse_marks(texts: Iterable[tuple[str, int]], where: str) -> None:
    """Ask for the setting, where over 1% of the rows are plainly marked, or over 10% end in G."""
    apart: Counter[str] = Counter()
    joined: Counter[str] = Counter()
    filled = 0
    for text, rows in texts:
        filled += rows * bool(text)
        if is_marked(text):
            apart[text] += rows
        elif _ENDS_IN_G.search(text):  # as a few Swedish codes do
            joined[text] += rows
    if apart.total() > 0.01 * filled or joined.total() > 0.1 * filled:
        marked = apart + joined
        examples = ", ".join(f'"{text}"' for text in sorted(marked, key=lambda text: (-marked[text], text))[:3])
        examples = examples.replace(APART, " ")
        raise UserError(
            f"{where} has codes with a letter after them or in a column of its own ({examples}), as German outpatient "
            "diagnoses do: G is confirmed, V suspected, A excluded, Z past, and L, R or B the side. Say which count: "
            'certainty = "G" under [source] (or --certainty G) counts confirmed and unmarked diagnoses, and "GZ" past '
            f'ones too. If the letters mean something else, set it to "{NO_MARKS}".'
        )
