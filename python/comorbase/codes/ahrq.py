"""AHRQ's refined Elixhauser measures, from the reference file that AHRQ publishes each year."""

import tomllib
from pathlib import Path
from typing import Any

from comorbase.codes.indices import COUNT, Index, Range, from_definition
from comorbase.codes.patterns import Span
from comorbase.codes.reference import DATA
from comorbase.codes.systems import well_formed
from comorbase.errors import UserError

_SHEETS = ("Comorbidity_Measures", "DX_to_Comorb_Mapping")
_COLUMNS = {"cbvd": "cbvd_poa", "cbvd_in_hospital": "cbvd_poa", "cbvd_sequela": "cbvd_sqla"}
"""The conditions whose codes stand in a column of another name."""


def _sheets(path: Path) -> list[list[list[Any]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(str(path)) as book:
            if not set(_SHEETS) <= set(book.sheet_names):
                return []
            return [book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in _SHEETS]
    except CalamineError as error:
        raise UserError(f"{path.name} cannot be read as a workbook ({error}).") from None


def _cerebrovascular(cbvd: dict[str, Any]) -> dict[str, Any]:
    """A sequela counts unless cerebrovascular disease arose in hospital: a hierarchy with no points in the middle."""
    arisen = {
        "title": "Cerebrovascular disease that arose in hospital",
        "weights": dict.fromkeys([*cbvd["weights"], COUNT], 0),
        "superseded_by": "cbvd",
        "on_admission": False,
        "acute": True,
    }
    sequela = {"title": "Sequela of cerebrovascular disease", "superseded_by": "cbvd_in_hospital"}
    return {"cbvd_in_hospital": arisen | {"part_of": "cbvd"}, "cbvd_sequela": cbvd | sequela | {"part_of": "cbvd"}}


def read_ahrq(name: str, path: Path, title: str | None) -> Index | None:
    """None if the file is not that workbook."""
    if path.suffix.lower() != ".xlsx" or not path.is_file() or not (sheets := _sheets(path)):
        return None
    definition = tomllib.loads((DATA / "ahrq.toml").read_text(encoding="utf-8"))
    conditions = definition["conditions"]
    measures = {row[0].strip()[4:].lower(): row for row in sheets[0] if str(row[0]).startswith("CMR_")}
    header = [str(cell).strip().lower() for cell in next((row for row in sheets[1] if "AIDS" in row), [])]
    lacking = {_COLUMNS.get(key, key) for key in [*conditions, *_COLUMNS]} - set(header)
    if unknown := sorted((measures.keys() ^ conditions.keys()) | lacking):
        raise UserError(
            f"{path.name} differs from AHRQ's reference file v2025.1 in these measures: {', '.join(unknown)}. "
            "Their weights are not known. Use a version with the same measures."
        )
    for key, row in measures.items():
        conditions[key] |= {"title": row[1].strip(), "on_admission": row[2].strip().lower() == "yes" or None}
    conditions |= _cerebrovascular(conditions["cbvd"])
    rules = {"secondary_only": True, "exclusive_flags": True, "lookback_years": 0}
    index = from_definition(name, definition | rules | ({"title": title} if title else {}))
    rows = [(code, row) for row in sheets[1] if (code := well_formed(str(row[0]).strip(), "icd10"))]
    for condition in index.conditions:
        place = header.index(_COLUMNS.get(condition.name, condition.name))
        held = (code for code, row in rows if row[place] in (1, "1"))
        condition.ranges.extend(Range("icd10", Span(code, code), exact=True) for code in held)
    return index
