"""Columns such as Diagnosesicherheit, which say how certain each German outpatient diagnosis is."""

import re
from collections.abc import Sequence

from comorbase.codes.certainty import APART, NO_MARKS
from comorbase.errors import UserError
from comorbase.readers.files import TableFile
from comorbase.readers.headers import fold

_NAME = re.compile(r"((diag|icd|dx).*)?(sicherheit|sicher|qualifizierung)[0-9]*")


def holds_marks(name: str) -> bool:
    return bool(_NAME.fullmatch(fold(name)))


def marked_codes(file: TableFile, codes: Sequence[int], certainty: str | None) -> list[str]:
    """SQL for each of these code columns with its mark after it. Empty where the file has no columns of marks."""
    marks = [place for place, name in enumerate(file.columns) if holds_marks(name) and place not in codes]
    if not marks or certainty == NO_MARKS:
        return []
    if len(marks) != len(codes):
        raise UserError(
            f"{file.name} has {len(codes)} code columns, and {len(marks)} that seem to say how certain a diagnosis is: "
            f"{', '.join(file.columns[place] for place in marks)}. Give each code column one, or read every "
            f'diagnosis with certainty = "{NO_MARKS}" under [source] (or --certainty {NO_MARKS}).'
        )
    own = dict(zip(sorted(codes), marks, strict=True))
    return [_with_mark(file.value(place), file.value(own[place])) for place in codes]


def _with_mark(code: str, mark: str) -> str:
    """A mark that is not understood makes the code malformed."""
    letter = f"upper(left({mark}, 1))"
    after = f"CASE WHEN {letter} IN ('G', 'V', 'Z', 'A') THEN {letter} ELSE {mark} END"
    return f"({code} || coalesce('{APART}' || {after}, ''))"
