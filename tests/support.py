"""Build a warehouse from a few rows."""

import csv
import re
import subprocess
import sys
import textwrap

import comorbase


def write_table(path, table):
    """The table is CSV text, a list of dicts or a DataFrame."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(table, str):
        path.write_text(textwrap.dedent(table).strip() + "\n", encoding="utf-8")
    elif isinstance(table, list):
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(key for row in table for key in row)))
            writer.writeheader()
            writer.writerows(table)
    else:
        table.to_csv(path, index=False)


def write_study(folder, study_text="", **tables):
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        write_table(folder / "data" / f"{name}.csv", table)
    text = textwrap.dedent(study_text)
    if not re.search(r"^\[source\]", text, re.MULTILINE):
        text += '\n[source]\npath = "data"\n'
    (folder / "study.toml").write_text(text, encoding="utf-8")
    return folder / "study.toml"


def build(folder, study_text="", **tables):
    """Write the tables and the study, refresh, and give a read-only connection."""
    study = write_study(folder, study_text, **tables)
    comorbase.refresh(study, quiet=True)
    return comorbase.connect(study)


def command(*arguments, **options):
    """Run comorbase as a user would."""
    line = [sys.executable, "-m", "comorbase", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, encoding="utf-8", check=False, **options)
