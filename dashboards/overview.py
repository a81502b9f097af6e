"""What was loaded, what was not, and whether the warehouse is up to date."""

import streamlit as st

from comorbase.analyses.phenotypes import exploring
from comorbase.server import data
from comorbase.server import parts as ui

MOST_STALE = 3
CALENDARS = {"order": "Order of stays", "none": "No dates"}


def loaded() -> None:
    ui.table(
        "Rows read and kept",
        data.view("quality.tables", "rows_read DESC"),
        {
            "source": "Table",
            "rows_read": "Read",
            "rows_kept": "Kept",
            "rows_rejected": "Rejected",
            "rows_dropped": "Dropped",
            "repairs": "Repairs",
            "records": "Records",
        },
        "Every row that was read is kept, rejected as faulty, or dropped by a named rule. A wide row gives several "
        "records.",
    )
    if len(years := data.view("quality.years")):
        ui.chart(
            "Rows by year",
            years,
            exploring.years,
            "A ring marks a year in which the rows per day rose or fell sharply: often a change in coding or coverage "
            "rather than in disease.",
        )
    else:
        ui.text("There are no counts by year, as these data have no shared calendar. See calendar under [source].")
    ui.notes("")


def problems() -> None:
    rules = {"source": "Table", "action": "Action", "rule": "Rule", "rows": "Rows"}
    ui.table(
        "Rejected, dropped and repaired",
        data.view("quality.rules", "rows DESC, source, rule"),
        rules,
        "What each rule did to how many rows.",
        "Every row was kept as it came.",
    )
    rejects = data.query("SELECT source, file, line, reason\nFROM quality.rejects\nORDER BY ALL LIMIT 1000")
    if len(rejects):
        ui.table(
            "Where the rejected rows are",
            rejects,
            {"source": "Table", "file": "File", "line": "Line:.0f", "reason": "Reason"},
            "At most the first 1,000. The view quality.rejects has them all, with their content.",
        )
    ui.table(
        "Unknown codes",
        data.view("quality.unknown_codes", "rows DESC, code"),
        {"system": "System", "code": "Code", "category": "Counted under", "rows": "Rows", "persons": "Persons"},
        "Diagnosis codes that the catalogue lacks. Many of them suggest a national variant or the wrong system.",
        "Every code is known.",
    )
    left, right = st.columns(2)
    with left:
        ui.table(
            "Events outside a life",
            data.view("quality.outside_life", "rows DESC, source, rule"),
            rules,
            "Rows dated before a birth or after a death.",
        )
    with right:
        ui.table(
            "Events outside coverage",
            data.view("quality.outside_coverage"),
            {"source": "Table", "rows": "Rows", "persons": "Persons"},
            "Rows dated when the registry did not cover the person.",
        )


def sources() -> None:
    left, right = st.columns(2)
    with left:
        files = {"source": "Table", "file": "File", "rows": "Rows"}
        ui.table("Files", data.view("quality.files"), files, "The files that each table was read from.")
    with right:
        columns = {"source": "Table", "name": "Column", "read_from": "Read from"}
        ui.table("Columns", data.view("quality.columns"), columns, "Which of your columns each of ours came from.")


def refreshes() -> None:
    ui.table(
        "Refreshes",
        data.query("SELECT run_id, finished, seconds\nFROM meta.runs\nORDER BY run_id DESC"),
        {"run_id": "Refresh:.0f", "finished": "Finished (UTC)", "seconds": "Seconds:,.1f"},
        "Every refresh that changed this warehouse, the latest first.",
    )
    ui.table(
        "Steps",
        data.query("SELECT step, run_id, seconds, skipped\nFROM meta.steps\nORDER BY skipped, seconds DESC, step"),
        {"step": "Step", "run_id": "Last ran in:.0f", "seconds": "Seconds:.2f", "skipped": "Skipped because"},
        "Skipped steps first, then the slowest.",
    )


def state() -> None:
    status, run = data.status(), data.last_run()
    refreshed = f"Last refreshed on {run.finished:%Y-%m-%d at %H:%M} UTC."
    if status is None:
        ui.notice("A warehouse without its study", f"{refreshed} Open its study file to see whether it is stale.")
    elif status.citation:
        ui.notice("A frozen copy", status.citation)
    elif status.problem:
        ui.notice("A refresh would stop", status.problem, refreshed, tone="warning")
    elif stale := sorted(status.stale, key=lambda item: not item.certain):
        lines = [f"{item.step}: {item.reason}" for item in stale[:MOST_STALE]]
        lines += [f"and {len(stale) - MOST_STALE} more, which comorbase status lists"] * (len(stale) > MOST_STALE)
        ui.notice("Stale: run comorbase refresh", refreshed, *lines, tone="warning")
    else:
        ui.notice("Up to date", f"{refreshed} Neither the files nor the study have changed since.", tone="good")
    if status and status.failure:
        ui.notice("The last refresh failed", "{time} UTC: {message}".format(**status.failure), tone="warning")
    if status and status.skipped:
        ui.notice("Skipped", *(f"{step}: {reason}" for step, reason in status.skipped.items()))


ui.heading("Overview and data quality", "What the warehouse was built from, and what did not make it in.")
banner = st.container()
totals = data.view("quality.tables", "rows_read DESC").frame.set_index("source")
source = data.query("SELECT calendar, year(data_start) AS first, year(data_end) AS last FROM store.source")
facts = {name.capitalize(): totals["records"].get(name) for name in ("persons", "stays", "diagnoses")}
facts["Rejected rows"] = totals["rows_rejected"].sum()
for row in source.frame.itertuples():
    if row.calendar == "shared":
        facts["Years"] = f"{row.first}–{row.last}"
    else:
        facts["Calendar"] = CALENDARS.get(row.calendar, row.calendar.replace("_", " ").capitalize())
ui.figures(facts)
ui.tabs({"Loaded": loaded, "Problems": problems, "Sources": sources, "Refreshes": refreshes})
with banner:  # last, since it may have to read changed source files
    state()
