"""Tell diagnoses from other codes of the same form: procedures, and the ICPC of primary care."""

from collections import Counter
from collections.abc import Iterable

from comorbase.codes.catalogue import look_up
from comorbase.codes.clean import Cell

MANY = 0.05
"""The share of a column's codes beyond which those that their system lacks are no accident."""
_ICPC_CHAPTERS = set("ABDFHKLNPRSTUWXYZ")


def _unknown(system: str, rows: Counter[str]) -> str | None:
    """The commonest codes that the system lacks, if they are many."""
    unknown = Counter({code: count for code, count in rows.items() if not look_up(system, code, {})[0]})
    if len(unknown) < 2 or unknown.total() <= MANY * rows.total():
        return None
    examples = ", ".join(sorted(unknown, key=lambda code: (-unknown[code], code))[:3])
    return f"{unknown.total():,} of its {rows.total():,} codes, such as {examples}"


def doubt(cells: Iterable[tuple[Cell, int]]) -> str | None:
    """Why a column with these cells, each with its number of rows, seems not to hold diagnoses alone."""
    codes: dict[str, Counter[str]] = {"icd9": Counter(), "icd10": Counter()}
    for cell, rows in cells:
        for system, code in cell.pairs:
            codes[system][code] += rows
    letters = {code[0] for code in codes["icd10"]}
    # National versions add codes to ICD-10, so it is judged only where whole chapters are absent too.
    if len(letters) > 5 and letters <= _ICPC_CHAPTERS and (found := _unknown("icd10", codes["icd10"])):
        return (
            f"does not hold ICD codes. ICD-10 lacks {found}, and no code starts with C, E, I, J or M. They look like "
            "ICPC, in which K77 is heart failure and not liver disease. Map them to ICD-10 first."
        )
    if found := _unknown("icd9", codes["icd9"]):
        return (
            f"has many codes that are no ICD-9 diagnoses: {found}. If the file holds procedures too, leave their rows "
            "out, since many have the number of a diagnosis."
        )
    return None
