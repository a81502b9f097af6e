"""Turn the distinct values of a code column into codes.

The column is judged as a whole, since only the other values show whether 389 has lost a zero.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from comorbase.codes.catalogue import look_up
from comorbase.codes.certainty import NO_MARKS, Unconfirmed, is_marked, refuse_marks, without_marks
from comorbase.codes.reference import icd9_titles
from comorbase.codes.systems import SYSTEMS, TITLES, well_formed
from comorbase.errors import UserError

Value = tuple[str | None, str, int]
"""A cell's text, its declared system and the number of rows that have it."""

MISSING = frozenset({"", "?", "NA", "N/A", "#N/A", "<NA>", "NULL", "NAN", "NONE", "\\N", "MISSING", "UNKNOWN"})

_PLAIN = re.compile(r"[0-9A-Z]+(\.[0-9A-Z]+)?")
_WRAPPING = re.compile(r"""["'=\[\]{}()\u200b\ufeff]""")
_MARKS = re.compile(r"[†‡*+!]")
_SEPARATORS = re.compile(r"[\s,;|/&]+")
_OTHER_DOT = re.compile(r"([A-Z]{0,2}[0-9]{1,3})[, ]([0-9]{1,2})")
_TITLED = re.compile(r"(\S+?)(?:\s*[-–:]\s+|\s+)([^\W\d_]{3}.*)")
_DOUBT = re.compile(r"VERDACHT|AUSSCHLUSS|AUSGESCHLOSSEN|SUSPECTED|RULED? OUT|EXCLUDED|POSSIBLE|PROBABLE")
_PROCEDURE = re.compile(r"(\D*[0-9]){3}\S*|[A-Z]{3,4}[0-9]{2}\w*|(?=.*[0-9])\w{7}")
"""A word that is plainly a code, unlike COVID-19 or 12-lead: one with three digits, a Nordic one, or ICD-10-PCS."""
_FILLER = re.compile(r"(?<=[0-9AB])(\.?[-–_]+|\.|\.X+|(?<![0-9A-Z.]{4})X)$")
_EXTENSION = re.compile(r"(?<=[0-9])(X-+[ADP]?|-+[ADP]|\++[0-9]{1,2})(?![0-9A-Z.])")
"""What follows a gap in a code: C61X- and G309-D in Britain, J45-P in Sweden, B24+1 in France."""
_ICD9_FILLER = re.compile(r"(?<=[0-9])\.?[-–_X]*$")
_SHORT_NUMBER = re.compile(r"([0-9]{1,2})(\.[0-9]{1,2})?")
_LONG_FLOAT = re.compile(r"([0-9]{4,5})[.,]0+")
_THOUSANDS = re.compile(r"([1-9][0-9]?)[,. ’]([0-9]{3})")
_EXPONENT = re.compile(r"[0-9](\.[0-9]+)?E\+0?[0-4]")


class Cell(NamedTuple):
    """What one value holds. Only one that is ok or repaired has codes."""

    system: str
    codes: tuple[str, ...]
    status: Literal["ok", "repaired", "missing", "malformed"] | Unconfirmed
    repair: str | None = None
    icd9: tuple[str, ...] = ()
    """The ICD-9 codes of a cell that has ICD-10 codes too."""

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each code with its system."""
        return [*((self.system, code) for code in self.codes), *(("icd9", code) for code in self.icd9)]


def _text(raw: str | None) -> str:
    text = (raw or "").strip().upper()
    if not _PLAIN.fullmatch(text):
        text = _WRAPPING.sub("", unicodedata.normalize("NFKC", text)).strip()
    return "" if text in MISSING or not text.strip(".-–_") else text


def _without_filler(token: str, system: str) -> str:
    return (_ICD9_FILLER if system == "icd9" else _FILLER).sub("", token)


def _read(text: str, system: str) -> tuple[tuple[str, ...], str | None]:
    """The codes in a cell, with the repair that they needed. No codes if any part of the cell is not understood."""
    bare = _without_filler(text, system)
    if code := well_formed(bare, system):
        return (code,), None if bare == text else "filler stripped"
    if system == "icd9" and (short := _SHORT_NUMBER.fullmatch(bare)) and int(short[1]):
        return (short[1].zfill(3) + (short[2] or "")[1:],), "leading zeros restored"
    if system != "icd9" and (plain := _EXTENSION.sub("", text)) != text:
        return _read(plain, system)[0], "filler stripped"
    if parts := _OTHER_DOT.fullmatch(text):
        return _read(f"{parts[1]}.{parts[2]}", system)[0], "comma or space read as the dot"
    tokens = [token for token in _SEPARATORS.split(_MARKS.sub(" ", text)) if _text(token)]
    found = [well_formed(_without_filler(token, system), system) for token in tokens]
    codes = tuple(dict.fromkeys(filter(None, found)))
    if all(found):
        return codes, "several codes in one cell" if len(codes) > 1 else "marks stripped"
    titled = _TITLED.fullmatch(text)
    if titled and not any(found[1:]) and not _DOUBT.match(titled[2]):
        return _read(titled[1], system)[0], "title stripped"
    return (), None


def _both_systems(text: str, declared: str) -> Cell | None:
    """A cell such as "428.0, I50.9". A code that has the form of both is in the system that the others lack."""
    words = [word for word in _SEPARATORS.split(text) if word]
    forms = [(well_formed(word, "icd9"), well_formed(word, "icd10")) for word in words]
    nine, ten = ([own[side] for own in forms if own[side] and not own[1 - side]] for side in (0, 1))
    either = [old for old, new in forms if old and new]
    if not all(map(any, forms)) or (either and bool(nine) == bool(ten)):
        return None
    (ten if nine else nine).extend(either)
    if not (nine and ten) or (declared != "mixed" and not all(code in icd9_titles() or "." in text for code in nine)):
        return None
    return Cell(
        "icd10", tuple(filter(None, ten)), "repaired", "codes of both systems in one cell", tuple(filter(None, nine))
    )


def _cell(text: str, declared: str) -> Cell:
    system = "icd9" if declared == "icd9" else "icd10"
    if not text:
        return Cell(system, (), "missing")
    if declared == "mixed":
        if both := _both_systems(text, declared):
            return both
        fitting = [cell for each in ("icd9", "icd10") if (cell := _cell(text, each)).codes]
        if len(fitting) > 1:  # such as E880.9 and V420, of which only the second is in both
            fitting = [cell for cell in fitting if all(look_up(*pair, {})[0] for pair in cell.pairs)]
        return fitting[0] if len(fitting) == 1 else Cell(system, (), "malformed")
    codes, repair = _read(text, declared)
    if not codes:
        return _both_systems(text, declared) or Cell(system, (), "malformed")
    return Cell(system, codes, "repaired" if repair else "ok", repair)


def _marked_cell(text: str, counting: str) -> Cell:
    rest, left_out = without_marks(text, counting)
    if left_out and not rest:
        return Cell("icd10", (), left_out)
    cell = _cell(rest, "icd10")
    if rest == text or not cell.codes:
        return cell
    repair = "unconfirmed codes left out of the cell" if left_out else "mark of certainty or side stripped"
    return cell._replace(status="repaired", repair=repair)


def _unformatted(texts: list[str]) -> list[str]:
    """Undo what a program that took ICD-9 codes for numbers did to them: 4280.0, 4,280 and 4.28E+03 are 4280."""
    numbers = [text for text in texts if text[:1].isdigit()]
    # Only where every number has it is the .0 of 428.0 no part of the code.
    floats = any(map(_LONG_FLOAT.fullmatch, numbers)) and all(text.endswith(".0") for text in numbers)

    def plain(text: str) -> str:
        if digits := _LONG_FLOAT.fullmatch(text) or _THOUSANDS.fullmatch(text):
            return "".join(digits.groups())
        if _EXPONENT.fullmatch(text):
            return f"{float(text):g}"
        return text.removesuffix(".0") if floats and text[:1].isdigit() else text

    return list(map(plain, texts))


def lost_a_zero() -> set[str]:
    """The numbers that are no full ICD-9 code, but would be with a zero in front."""
    full = icd9_titles()
    return {code[1:] for code in full if code.startswith("0") and code[1:] not in full}


def _check_zeros(texts: list[str], where: str) -> None:
    """Refuse undotted full ICD-9 codes that were stored as numbers, since their zeros cannot be put back."""
    numbers = sorted(text for text in texts if text.isascii() and text.isdigit() and int(text))
    if not any(len(number) in (4, 5) for number in numbers):
        return
    signs = [number for number in numbers if len(number) < 3]
    if not any(number.startswith("0") for number in numbers):
        signs += sorted(lost_a_zero().intersection(numbers))
    if signs:
        raise UserError(
            f'{where} holds undotted ICD-9 codes that have lost their leading zeros, such as "{signs[0]}". '
            "They cannot be restored: 389 may be 038.9 or 389. Export the column again as text, or with dots."
        )


def _check_system(values: Sequence[Value], texts: list[str], cells: list[Cell], where: str) -> None:
    """Refuse a column whose codes belong to another system: most of them, or several that cover over 1% of rows."""
    filled: Counter[str] = Counter()
    has_both = any(cell.icd9 for cell in cells)
    foreign: dict[tuple[str, str], Counter[str]] = {}
    for (_, declared, rows), text, cell in zip(values, texts, cells, strict=True):
        filled[declared] += rows * (cell.status != "missing")
        if cell.status == "malformed":
            likely = next((system for system in SYSTEMS[:3] if _read(text, system)[0]), None)
            if likely and declared != "mixed":
                likely = "mixed" if has_both else likely
                foreign.setdefault((declared, likely), Counter())[text] += rows
    for (declared, likely), found in sorted(foreign.items()):
        share = found.total() / max(filled[declared], 1)
        if share >= 0.5 or (sum(len(text) > 2 for text in found) > 1 and share > 0.01):
            examples = ", ".join(sorted(found, key=lambda text: (-found[text], text))[:3])
            raise UserError(
                f"{where} is declared as {declared}, but {found.total():,} of its {filled[declared]:,} values look "
                f"like {TITLES[likely]} codes ({examples}). "
                f'Set the system to {likely} (system = "{likely}" under [source], or --system {likely}). '
                "If the file mixes systems, name a column that gives each row's system, or set the system to mixed."
            )


def clean(values: Sequence[Value], where: str, certainty: str | None = None) -> list[Cell]:
    """One cell for each value. The values are those of a whole table, and where names it in errors.

    certainty has the marks of the German outpatient diagnoses that count.
    """
    texts = [_text(raw) for raw, _, _ in values]
    icd9 = [place for place, (_, declared, _) in enumerate(values) if declared == "icd9"]
    for place, text in zip(icd9, _unformatted([texts[place] for place in icd9]), strict=True):
        texts[place] = text
    cells = [_cell(text, declared) for text, (_, declared, _) in zip(texts, values, strict=True)]
    icd10 = [place for place, (_, declared, _) in enumerate(values) if declared == "icd10"]
    if certainty is None:
        refuse_marks(((texts[place], values[place][2]) for place in icd10), where)
        for place in icd10:
            if is_marked(texts[place]):
                cells[place] = Cell("icd10", (), "malformed")
    elif certainty != NO_MARKS:
        for place in icd10:
            cells[place] = _marked_cell(texts[place], certainty)
    _check_system(values, texts, cells, where)
    mixed = [place for place, (_, declared, _) in enumerate(values) if declared == "mixed"]
    _check_zeros([texts[place] for place in icd9 + mixed], where)
    return cells


def clean_other(raw: str | None) -> str | None:
    """A procedure or ATC code in upper case with no dot, space or filler; None where it is missing."""
    return re.sub(r"[.\s]|-+$", "", _text(raw)) or None


def procedure_codes(raw: str | None) -> list[str]:
    """The codes in a cell, without any title. A space parts two only if both are long enough to be whole codes."""
    codes: list[str] = []
    for part in re.split(r"[;|]|,\s", _text(raw)):
        words = part.split()
        if all(len(word) > 3 and re.search("[0-9]", word) for word in words):
            codes += words
        else:
            titled = _TITLED.fullmatch(" ".join(words))
            codes.append(titled[1] if titled and _PROCEDURE.fullmatch(titled[1]) else part)
    return list(dict.fromkeys(filter(None, map(clean_other, codes))))
