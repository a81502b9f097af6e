"""Read an export as an output checker would."""

import html
import json
import re

import pandas as pd

INTERNAL_SCHEMAS = ("store", "work", "settings", "meta")
HIDDEN = "[REDACTED]"
COUNT = re.compile(
    r"(^|_)(persons|entries|instances|events|so_far|deaths|cases|women|support|rows|records|repairs|diagnoses|at_risk|"
    r"censored|matched|left_out|positives|negatives|numerator|denominator|with|without|only_[ab]|neither|[ab]_first|"
    r"same_day|both|read|kept|rejected|dropped)$"
)
"""Names of columns that count persons or their records. It is written apart from the declarations, to check them."""


def tables(folder):
    files = sorted(path for path in folder.glob("*.csv") if not path.name.startswith("export."))
    return {path.stem: pd.read_csv(path, dtype=str, keep_default_na=False) for path in files}


def numbers(column):
    return pd.to_numeric(column.mask(column.isin([HIDDEN, ""])))


def report(folder):
    """report.html without the plotting library."""
    text = (folder / "report.html").read_text(encoding="utf-8")
    return re.sub(r'<script id="plotly">.*?</script>', "", text, count=1, flags=re.DOTALL)


def figures(folder):
    return [json.loads(data) for data in re.findall(r'<script type="application/json">(.*?)</script>', report(folder))]


def report_counts(folder):
    """Every count that the report shows or embeds: in tables, on count axes, in labels and under curves."""
    found = []
    for table in re.findall(r"<table>(.*?)</table>", report(folder), re.DOTALL):
        head, *rows = (re.findall(r"<t[dh].*?>(.*?)</t[dh]>", row) for row in re.findall(r"<tr>(.*?)</tr>", table))
        for place, name in enumerate(head):
            if re.fullmatch(
                "Persons|Entries.*|Events|Women|Instances|Matched|Left out|With the.*|Rows.*|Kept|Rej.*|Dro.*", name
            ):
                found += [count for row in rows for count in re.findall(r"^[\d,]+", html.unescape(row[place]))]
    for figure in figures(folder):
        for trace in figure["data"]:
            for axis in "xy":
                title = figure["layout"].get(f"{axis}axis", {}).get("title", {}).get("text", "")
                if re.match("Persons|Entries|Rows", title):
                    found += [value for value in trace[axis] if value is not None]
            if trace.get("yaxis") == "y2":
                found += [text for text in trace["text"] if text[:1].isdigit()]
            found += re.findall(r"([\d,]+) persons", json.dumps(trace))
    return [float(str(count).replace(",", "")) for count in found]
