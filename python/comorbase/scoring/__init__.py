"""Comorbidity flags and scores for one table, with no study or warehouse."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from comorbase.codes.certainty import check_setting
from comorbase.codes.indices import BUILTIN, Index, builtin_index, read_index
from comorbase.codes.systems import SYSTEMS, system_named
from comorbase.errors import UserError, did_you_mean
from comorbase.output import check_output, write_result
from comorbase.readers.files import Reader
from comorbase.readers.paths import files_of
from comorbase.scoring.inputs import Columns, load
from comorbase.scoring.masks import read_cells
from comorbase.scoring.scores import score_ids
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
            f'--index "{text}" is neither {" nor ".join(BUILTIN)}, nor a file of conditions, codes and weights.'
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
    age: str | None = None,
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
        index: charlson, elixhauser, or the path of a table with the columns condition, code and weight.
        weights: charlson (the default) or quan; van_walraven (the default) or swiss; count for any index.
        hierarchy: Give no points for a mild condition beside its graver form. The flags never change.
        age: A column of ages in years. It adds Charlson's age points, for the highest age of each id.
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
    if age and definition.name == "elixhauser":
        raise UserError("--age adds Charlson's age points, and Elixhauser's index has none. Leave it out.")
    path = None if output is None or output == "-" else Path(output)
    _check_output(path, data, index)
    codes = list(map(str, [code] if isinstance(code, str | int) else code))
    columns = Columns(str(id), codes, system_column, age, _certainty(certainty), check_codes)
    with open_memory() as con, Reader(con) as reader:
        source = load(reader, data, columns, {"encoding": encoding, "delimiter": delimiter, "sheet": sheet})
        with source.reading():
            report = read_cells(con, source, declared, definition)
            query = score_ids(con, source, definition, chosen, hierarchy, report)
        if output is None:
            frame = con.execute(query).df()
            frame.attrs["report"] = report
        else:
            frame = None
            write_result(con, query, path)
    if not quiet:
        print("\n".join(report), file=sys.stderr)
    return frame
