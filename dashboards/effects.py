"""One comparison: who is in it, whether its arms are alike, and how they fared."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from comorbase.analyses.effects import panels, verdicts
from comorbase.server import data
from comorbase.server import parts as ui

EXAMPLE = """[effects.diabetes]
exposed = "diabetes"       # a cohort
comparator = "population"  # or another cohort
scan = true"""


def estimates(summary: Any) -> None:
    if len(data.rows(panels.ESTIMATES, effect=summary.effect)):
        ui.show(panels.ESTIMATES, panels.FOREST, panels.RATES, effect=summary.effect)
    else:
        example = f"[cohorts.{summary.exposed}]\noutcomes.death = true"
        ui.absent("No outcomes", "Name outcomes in the exposed cohort's section and refresh.", example, "effects")


def one_outcome(summary: Any) -> None:
    names = data.query("SELECT DISTINCT effect, outcome FROM effects.curves ORDER BY ALL").frame
    if not (outcomes := names["outcome"][names["effect"] == summary.effect].tolist()):
        ui.notice("No risks", "No outcome is followed in both arms. The first tab says why.")
        return
    with ui.controls():
        choice = {"effect": summary.effect, "outcome": ui.choose("Outcome", "outcome", {o: o for o in outcomes})}
        model = ui.switch("Curves", "model", {"adjusted": "Adjusted", "crude": "Crude"})
    ui.show(panels.CURVES, panels.RISKS, model=model, **choice)
    if len(data.rows(panels.PERIODS, **choice)):
        ui.show(panels.PERIODS, **choice)
    if len(data.rows(panels.STRATA, **choice)):
        ui.show(panels.STRATA, panels.STRATA_FOREST, **choice)


def balance(summary: Any) -> None:
    ui.side_by_side(panels.BALANCE, panels.OVERLAP, widths=[3, 2], effect=summary.effect)
    stage = ui.switch("Stage", "stage", {"after": "After adjustment", "before": "Before"})
    ui.show(panels.BALANCES, effect=summary.effect, stage=stage)


def arms(summary: Any) -> None:
    for column, arm in zip(st.columns(2), ("exposed", "comparator"), strict=True):
        with column:
            ui.show(panels.ATTRITION, effect=summary.effect, arm=arm)
    ui.show(panels.TABLE1, effect=summary.effect)


def scan(summary: Any) -> None:
    if pd.isna(summary.scan_verdict):
        ui.absent("No scan", "Ask for one and refresh.", f"[effects.{summary.effect}]\nscan = true", "effects")
    elif summary.scan_verdict != verdicts.ESTIMATED:
        ui.notice("The scan has no rows", verdicts.sentence(summary.scan_verdict), tone="warning")
    else:
        ui.show(panels.SCAN, panels.CATEGORIES, effect=summary.effect)


ui.heading("Effects", "Whether one group does worse than another, and whether the two can be compared.")
summaries = data.view("effects.summary")
if len(summaries):
    chosen = ui.choose("Comparison", "effect", summaries.options("effect"))
    row = data.view("effects.summary", effect=chosen).first()
    ui.text(f"{row.exposed} against {row.comparator}, by {panels.METHODS[row.method]}.")
    ui.figures({"Exposed entries": row.entries_exposed, "Comparators' entries": row.entries_comparator})
    tabs = {"Estimates": estimates, "Risks and groups": one_outcome, "Scan": scan}
    if row.verdict != verdicts.ESTIMATED:
        ui.notice("No estimate is given", verdicts.sentence(row.verdict), tone="warning")
        tabs = {}
    tabs |= {"Balance and overlap": balance} if pd.notna(row.overlap) else {}
    ui.tabs({title: partial(draw, row) for title, draw in (tabs | {"Attrition and Table 1": arms}).items()})
    ui.notes("effects")
else:
    ui.absent(
        "No comparisons",
        "Add an [effects.NAME] section to the study file and refresh.",
        EXAMPLE,
        "effects",
        needs_dates=True,
    )
