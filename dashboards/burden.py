"""How common each disease is, by year, sex and age, and how many chronic conditions persons have."""

from typing import Any

from comorbase.analyses.burden import panels
from comorbase.charts.theme import titled
from comorbase.server import data
from comorbase.server import parts as ui

MEASURES = {"incidence": "Incidence", "prevalence": "Prevalence"}
basis = data.view("burden.basis")
has_rates = bool(len(basis)) and basis.first().denominator != "none"
years = data.query("SELECT DISTINCT year FROM work.burden_cells WHERE measure = 'prevalence' ORDER BY year DESC")


def measure() -> str:
    return ui.switch("Measure", "measure", MEASURES) if len(years) else "incidence"


def year() -> int:
    return ui.choose("At the end of", "year", years.options("year"), width=130)


def one_disease() -> None:
    names = {row.disease: titled(row.disease, row.title) for row in data.rows(panels.DISEASES).frame.itertuples()}
    leading = data.rows(panels.LEADING["incidence"])
    with ui.controls():
        disease = ui.diagnosis(names, leading.first().disease if len(leading) else next(iter(names)), "Disease")
        chosen = measure()
        scale = ui.switch("Scale", "scale", {"standardised": "Standardised", "crude": "Crude"}) if has_rates else ""
        choice: dict[str, Any] = {"disease": disease}
        if chosen == "prevalence" and has_rates:
            choice["year"] = year()
    dated = bool(len(data.rows(panels.YEARS[chosen], **choice)))
    if has_rates:
        trend = panels.STANDARDISED[chosen]
        if scale == "crude" or not len(data.rows(trend, **choice)):
            trend = panels.CRUDE[chosen]
        ui.side_by_side(
            *[trend] * dated, panels.BY_AGE if chosen == "incidence" else panels.PREVALENCE_BY_AGE, **choice
        )
    ui.show(panels.YEARS[chosen] if dated else panels.LEADING["incidence"], **choice)


def all_diseases() -> None:
    with ui.controls():
        chosen = measure()
        choice = {"year": year()} if chosen == "prevalence" else {}
    ui.show(panels.LEADING[chosen], **choice)


def multimorbidity() -> None:
    if not data.has("burden.multimorbidity"):
        remedy = "It needs real dates, a known end of coverage, and at least one of the conditions in [burden]."
        ui.absent("No multimorbidity", remedy, "", "burden", needs_dates=True)
        return
    chosen = year()
    if has_rates:
        trend = [panels.MULTIMORBID_TREND] * bool(len(data.rows(panels.MULTIMORBID_TREND)))
        ui.side_by_side(panels.MULTIMORBID, *trend, year=chosen)
    ui.show(panels.CONDITIONS, year=chosen)
    ui.side_by_side(*panels.COMBINATIONS.values())


ui.heading("Burden", "How common each disease is, by year, sex and age.")
if len(basis) and data.has("burden.diseases"):
    if not has_rates:
        ui.notice("Cases, but no rates", basis.first().reason, tone="warning")
    ui.tabs({"One disease": one_disease, "All diseases": all_diseases, "Multimorbidity": multimorbidity})
    ui.notes("burden")
else:
    remedy = "Add this section to the study file, and refresh."
    ui.absent("No burden of disease", remedy, "[burden]", "burden", needs_dates=True)
