"""comorbase export"""

from pathlib import Path
from typing import Annotated

import typer


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write. An earlier export there is replaced.")],
    study: Annotated[Path, typer.Option(help="The study file, its folder, or a frozen copy.")] = Path("study.toml"),
) -> None:
    """Write disclosure-checked results: report.html, tables.docx, tables.xlsx and CSV files."""
    import gc
    import sys

    gc.disable()  # looking for cycles among the imports and figures costs 7% of this short run
    from comorbase.report.export import export as write

    report, *files = write(folder, study, warn=lambda message: print(message, file=sys.stderr))
    print(report)
    tables = sum(file.suffix == ".csv" for file in files)
    print(
        f"Wrote the report, tables.docx, tables.xlsx and {tables} tables. Have them checked before they leave.",
        file=sys.stderr,
    )
