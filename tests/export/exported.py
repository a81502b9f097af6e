"""Read an export as an output checker would."""

import html
import json
import re
import zipfile

import docx
import pandas as pd
from docx.oxml.ns import qn
from python_calamine import CalamineWorkbook

INTERNAL_SCHEMAS = ("store", "work", "settings", "meta")
HIDDEN = "[REDACTED]"
COUNT = re.compile(
    r"(^|_)(persons|entries|instances|events|so_far|deaths|cases|women|support|rows|records|repairs|diagnoses|at_risk|"
    r"censored|matched|left_out|positives|negatives|numerator|denominator|with|without|only_[ab]|neither|[ab]_first|"
    r"same_day|both|read|kept|rejected|dropped)$"
)
"""Names of columns that count persons or their records. It is written apart from the declarations, to check them."""
COUNT_HEADING = re.compile(
    "Persons|Entries.*|Events.*|At risk|Women|Instances|Matched|Left out|With the.*|Rows.*|Kept|Rej.*|Dro.*|New cases"
)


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
            if COUNT_HEADING.fullmatch(name):
                found += [count for row in rows for count in re.findall(r"^[\d,]+", html.unescape(row[place]))]
    for figure in figures(folder):
        for trace in figure["data"]:
            for axis in "xy":
                title = figure["layout"].get(f"{axis}axis", {}).get("title", {}).get("text", "")
                if re.match("Persons|Entries|Rows", title):
                    found += [value for value in trace[axis] if value is not None]
            if trace.get("yaxis") == "y2":
                found += [text for text in trace["text"] if text[:1].isdigit()]
            found += re.findall(r"(?<!than )\b([\d,]+) persons", json.dumps(trace))
    return [float(str(count).replace(",", "")) for count in found]


def office_text(path):
    """All the text of a Word file or a workbook, with a space for each tag. Of a sheet, only its cells' values."""
    with zipfile.ZipFile(path) as file:
        parts = [name for name in file.namelist() if re.search(r"(document|sharedStrings|sheet\d+)\.xml$", name)]
        return html.unescape(re.sub("<.*?>", " ", " ".join(file.read(name).decode() for name in parts)))


def word_tables(folder):
    """The rows of each table and flow chart in tables.docx, by its title."""
    found = {}
    for table in docx.Document(folder / "tables.docx").element.body.iterchildren(qn("w:tbl")):
        rows = ([" ".join(cell.xpath(".//w:t/text()")) for cell in row.tc_lst] for row in table.tr_lst)
        found[table.getprevious().text] = list(rows)
    return found


def sheets(folder):
    """The rows of each table in tables.xlsx, with its note, by its title."""
    book = CalamineWorkbook.from_path(folder / "tables.xlsx")
    every = (book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names[1:])
    return {title[0]: rows for title, *rows in every}


def counts_in(tables):
    """The counts under the headings of counts."""
    found = []
    for head, *rows in tables.values():
        for place in (place for place, name in enumerate(head) if COUNT_HEADING.fullmatch(str(name))):
            cells = (str(row[place]) for row in rows if len(row) == len(head))
            found += [float(count.replace(",", "")) for cell in cells for count in re.findall(r"^[\d,]+", cell)]
    return found
