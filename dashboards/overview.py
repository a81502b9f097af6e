"""What was loaded, what was not, and whether the warehouse is up to date."""

from functools import partial

import streamlit as st

from comorbase.analyses.registry import panels
from comorbase.server import data
from comorbase.server import parts as ui

CALENDARS = {"order": "Order of stays", "none": "No dates"}


def loaded() -> None:
    ui.show(panels.LOADED)
    if data.has("quality.years"):
        ui.show(panels.YEARS)
    else:
        ui.text("There are no counts by year, as these data have no shared calendar. See calendar under [source].")
    ui.notes("")


def problems() -> None:
    ui.show(panels.RULES)
    if len(data.rows(panels.REJECTS)):
        ui.show(panels.REJECTS)
    ui.show(panels.UNKNOWN_CODES)
    ui.side_by_side(panels.OUTSIDE_LIFE, panels.OUTSIDE_COVERAGE)


def state() -> None:
    status, run = data.status(), data.last_run()
    refreshed = f"Last refreshed on {run.finished:%Y-%m-%d at %H:%M} UTC."
    if status is None:
        ui.notice("A warehouse without its study", f"{refreshed} Open its study file to see whether it is stale.")
    elif status.citation:
        ui.notice("A frozen copy", status.citation)
    elif status.stale and not status.behind:
        ui.notice("It may be behind its server", refreshed, *(item.reason for item in status.stale[:1]))
    elif not status.behind:
        ui.notice("Up to date", f"{refreshed} Neither the files nor the analyses have changed since.", tone="good")
    if status and status.skipped:
        ui.notice("Skipped", *(f"{step}: {reason}" for step, reason in status.skipped.items()))


ui.heading("Overview and data quality", "What the warehouse was built from, and what did not make it in.")
banner = st.container()
totals = data.rows(panels.LOADED).frame.set_index("source")
source = data.query("SELECT calendar, year(data_start) AS first, year(data_end) AS last FROM store.source")
facts = {name.capitalize(): totals["records"].get(name) for name in ("persons", "stays", "diagnoses")}
facts["Rejected rows"] = totals["rows_rejected"].sum()
for row in source.frame.itertuples():
    if row.calendar == "shared":
        facts["Years"] = f"{row.first}–{row.last}"
    else:
        facts["Calendar"] = CALENDARS.get(row.calendar, row.calendar.replace("_", " ").capitalize())
ui.figures(facts)
sources = partial(ui.show_any, panels.FILES, panels.COLUMNS, panels.QUERIES)
refreshes = partial(ui.show, panels.REFRESHES, panels.STEPS)
ui.tabs({"Loaded": loaded, "Problems": problems, "Sources": sources, "Refreshes": refreshes})
with banner:  # last, since it may have to read changed source files
    state()
