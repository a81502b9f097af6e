"""Comorbidity flags and scores for one table, with no study or warehouse."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from comorbase.codes.certainty import check_setting
from comorbase.codes.indices import BUILTIN, Index, builtin_index
from comorbase.codes.own_indices import read_index
from comorbase.codes.systems import SYSTEMS, system_named
from comorbase.errors import UserError, did_you_mean
from comorbase.output import check_output, write_result
from comorbase.readers.files import Reader
from comorbase.readers.paths import files_of
from comorbase.scoring.inputs import Columns, load
from comorbase.scoring.masks import read_cells
from comorbase.scoring.scores import Choices, score_ids
from comorbase.warehouse.database import open_memory

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["score"]


def _index(name: str | os.PathLike[str]) -> Index:
    text = os.fspath(name)
    if text.lower() in BUILTIN:
        return builtin_index(text.lower())
    if not Path(text).is_file():
        raise UserError(
            f'--index "{text}" is none of {", ".join(BUILTIN)}, nor the path of an index\'s file.'
            + did_you_mean(text, BUILTIN)
        )
    return read_index(Path(text).stem, Path(text))


def _system(name: str | int | None) -> str | None:
    system = system_named(name)
    if name is not None and system is None:
        raise UserError(f'--system "{name}" is not a code system. Choose from {", ".join(SYSTEMS)}.')
    return system


def _certainty(letters: str | None) -> str | None:
    try:
        return None if letters is None else check_setting(letters)
    except ValueError as error:
        raise UserError(f'--certainty is "{letters}": {error}.') from None


def _check_columns(index: Index, columns: Columns, has_primary: bool) -> None:
    """Each option is given where the index needs it, and only where it can use it."""
    options = [
        ("--age", "a column of ages in years", columns.age, index.ages, index.always_age),
        ("--sex", "a column of F and M", columns.sex, index.female, index.female),
        (
            "--primary",
            'the code column of the primary diagnosis, a column that marks its rows with 1, or "none"',
            has_primary,
            index.secondary_only,
            index.secondary_only,
        ),
        ("--poa", "", columns.poa, index.secondary_only, False),
    ]
    for option, what, given, usable, needed in options:
        if given and not usable:
            raise UserError(f"The index {index.name} makes no use of {option}. Leave it out.")
        if needed and not given:
            raise UserError(f"The index {index.name} needs {option}: {what}.")
    if bool(columns.stay) != bool(columns.order):
        raise UserError("Give --stay and --order together: the ids of the stays, and their dates or numbers.")


def _names(given: str | Sequence[str]) -> list[str]:
    return list(map(str, [given] if isinstance(given, str | int) else given))


def _check_output(output: Path | None, *inputs: Any) -> None:
    check_output(output)
    read = [file for given in inputs if isinstance(given, str | os.PathLike) for file in files_of(Path(given))]
    if output and output.exists() and any(output.samefile(file) for file in read):
        raise UserError(f"{output} is one of the input files. Choose another name for the output.")


def score(
    data: Any,
    id: str = "person_id",
    code: str | Sequence[str] = "code",
    *,
    system: str | int | None = None,
    system_column: str | None = None,
    certainty: str | None = None,
    check_codes: bool = True,
    index: str | os.PathLike[str] = "charlson",
    weights: str | None = None,
    hierarchy: bool = True,
    published: bool = False,
    flags: bool | None = None,
    age: str | None = None,
    sex: str | None = None,
    stay: str | None = None,
    order: str | None = None,
    primary: str | None = None,
    poa: str | Sequence[str] = (),
    output: str | os.PathLike[str] | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    sheet: str | None = None,
    quiet: bool = False,
) -> "pd.DataFrame | None":
    """One row per id, with a 0/1 flag for each condition and the score.

    Args:
        data: A pandas or Polars DataFrame, an Arrow table, or the path of a file, a folder or a pattern.
        id: The column of ids.
        code: The column of diagnosis codes. For a wide table, several, or a pattern such as "dx[0-9]*".
        system: icd10 (the default), icd9, icd10-dk, or mixed for ICD-9 and ICD-10 told apart by form.
        system_column: A column that gives each row's system. Rows where it is empty take `system`.
        certainty: The marks of the German outpatient diagnoses that count, such as "G" or "GZ".
        check_codes: Stop where many of the codes seem to be no diagnoses.
        index: A built-in index, the path of AHRQ's workbook, or that of a table of condition, code and weight.
        weights: One of the index's sets of weights, such as quan or swiss, or count for any index.
        hierarchy: Give no points for a mild condition beside its graver form.
        published: Take the code lists exactly as published, with no later codes and no rule for short ones.
        flags: Give a column for each condition. The default is yes, except for frailty's 109.
        age: A column of ages in years. It adds the index's age points, for the highest age of each id.
        sex: A column of F and M, for an index with points for sex.
        stay: A column of stays. Each gets a row, with the chronic conditions of the id's earlier stays.
        order: The column of dates or numbers that puts the stays in order.
        primary: For AHRQ's index, the code column of the primary diagnosis, a column that marks its rows, or "none".
        poa: For AHRQ's index, the columns that say whether each diagnosis was present on admission.
        output: Write to this .csv or .parquet file, or as CSV to stdout if it is "-", and return None.
        encoding: The encoding of a text file that is not UTF-8, such as "cp1252".
        delimiter: The separator of a text file, where its header does not show it.
        sheet: The sheet of a workbook.
        quiet: Do not write the report to stderr. It is also in the result's attrs["report"].

    Raises:
        UserError: The table or an argument is wrong. The message says where, and what to change.
    """
    definition, declared = _index(index), _system(system)
    chosen = definition.weights_named(None if weights is None else str(weights), "--weights")
    path = None if output is None or output == "-" else Path(output)
    _check_output(path, data, index)
    marked = None if primary == "none" else primary
    columns = Columns(
        str(id), _names(code), system_column, age, _certainty(certainty), check_codes, sex, stay, order, marked,
        _names(poa),
    )  # fmt: skip
    _check_columns(definition, columns, bool(primary))
    choices = Choices(chosen, hierarchy, published, definition.flags if flags is None else flags)
    with open_memory() as con, Reader(con) as reader:
        source = load(reader, data, columns, {"encoding": encoding, "delimiter": delimiter, "sheet": sheet})
        with source.reading():
            masks, report = read_cells(con, source, declared, definition, published)
            if definition.secondary_only and not columns.poa:
                report.append("With no --poa, the measures that need presence on admission are empty and add nothing.")
            query = score_ids(con, source, definition, masks, choices, report)
        if output is None:
            frame = con.execute(query).df()
            frame.attrs["report"] = report
        else:
            frame = None
            write_result(con, query, path)
    if not quiet:
        print("\n".join(report), file=sys.stderr)
    return frame
