"""comorbase score"""

from pathlib import Path
from typing import Annotated

import typer

from comorbase.codes.indices import BUILTIN


def score(
    file: Annotated[Path, typer.Argument(help="A CSV, Parquet, Excel, SAS, Stata or SPSS file, or a folder of them.")],
    id: Annotated[str, typer.Option("--id", metavar="COL", help="The column of ids.")] = "person_id",
    code: Annotated[
        list[str] | None,
        typer.Option(metavar="COL", help="The column of codes. For a wide file, repeat it or give 'dx[0-9]*'."),
    ] = None,
    system: Annotated[str | None, typer.Option(help="icd10 (the default), icd9 or icd10-dk.")] = None,
    system_column: Annotated[
        str | None, typer.Option(metavar="COL", help="A column that gives each row's system: 9, 10 or those names.")
    ] = None,
    certainty: Annotated[
        str | None, typer.Option(metavar="MARKS", help="For German outpatient codes, the marks that count: G or GZ.")
    ] = None,
    check_codes: Annotated[bool, typer.Option(help="Stop where many of the codes seem to be no diagnoses.")] = True,
    index: Annotated[
        str,
        typer.Option(help=f"{', '.join(BUILTIN)}, AHRQ's workbook, or a file of your own."),
    ] = "charlson",
    weights: Annotated[
        str | None, typer.Option(help="A set of the index's weights, such as quan, swiss or readmission; or count.")
    ] = None,
    hierarchy: Annotated[bool, typer.Option(help="Give no points for a mild condition beside its graver form.")] = True,
    published: Annotated[
        bool, typer.Option("--published", help="Take the code lists exactly as published, as R has them.")
    ] = False,
    flags: Annotated[
        bool | None, typer.Option(help="Give a column for each condition. Default: yes, except for frailty's 109.")
    ] = None,
    age: Annotated[
        str | None, typer.Option(metavar="COL", help="A column of ages in years, to add the index's age points.")
    ] = None,
    sex: Annotated[str | None, typer.Option(metavar="COL", help="A column of F and M, for CHA2DS2-VASc.")] = None,
    stay: Annotated[
        str | None, typer.Option(metavar="COL", help="Score each stay, with chronic conditions carried forward.")
    ] = None,
    order: Annotated[
        str | None, typer.Option(metavar="COL", help="The dates or numbers that put the stays in order.")
    ] = None,
    primary: Annotated[
        str | None,
        typer.Option(metavar="COL", help="For AHRQ: the primary diagnosis's column, one that marks its rows, or none."),
    ] = None,
    poa: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="For AHRQ: present on admission, one for each code column.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .csv or .parquet file. Default: CSV on stdout.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="The file's encoding, such as cp1252. Default: UTF-8.")] = None,
    delimiter: Annotated[str | None, typer.Option(help="The separator. Default: the one in the header.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.")] = None,
    quiet: Annotated[bool, typer.Option("--quiet", help="Show errors only.")] = False,
) -> None:
    """Comorbidity flags and a score for each id in one file, with no study or warehouse."""
    from comorbase.scoring import score as run

    run(
        file,
        id,
        code or "code",
        system=system,
        system_column=system_column,
        certainty=certainty,
        check_codes=check_codes,
        index=index,
        weights=weights,
        hierarchy=hierarchy,
        published=published,
        flags=flags,
        age=age,
        sex=sex,
        stay=stay,
        order=order,
        primary=primary,
        poa=poa or (),
        output="-" if output is None or str(output) == "-" else output,
        encoding=encoding,
        delimiter=delimiter,
        sheet=sheet,
        quiet=quiet,
    )
