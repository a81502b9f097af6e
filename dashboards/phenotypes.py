"""One disease's phenotypes, and their matched comparison."""

from comorbase.analyses.phenotypes import panels
from comorbase.charts.theme import titled
from comorbase.server import data
from comorbase.server import parts as ui

MEASURES = {"prevalence": "At the start", "incidence": "New in the target period", "later_incidence": "New over time"}


def diagnoses(code: str) -> None:
    measure = ui.switch("Diagnoses", "measure", MEASURES)
    if not data.has("phenotypes.comparison", index_code=code, measure=measure):
        reason = "It needs follow-up with a known end of coverage."
        ui.absent("No new diagnoses over time", reason, "", "comparison", needs_dates=True)
        return
    ui.show(panels.SHARES[measure], panels.RATIOS[measure], panels.BLOCKS, index_code=code, measure=measure)


def mortality(code: str) -> None:
    if len(data.rows(panels.SURVIVAL, index_code=code)):
        ui.show(panels.SURVIVAL, panels.DEATHS, panels.HAZARDS, index_code=code)
    else:
        ui.absent(
            "No survival", "It needs dates, a known end of coverage, and deaths.", "", "comparison", needs_dates=True
        )


def disease(code: str) -> None:
    if not data.has("phenotypes.groups", index_code=code):
        ui.notice("No phenotypes", *verdicts["reason"][verdicts["index_code"] == code])
        return
    ui.show(panels.GROUPS, index_code=code)
    tabs = {}
    if data.has("phenotypes.comparison", index_code=code):
        tabs = {
            "Diagnoses": lambda: diagnoses(code),
            "Mortality": lambda: mortality(code),
            "Matching": lambda: ui.show(panels.MATCHING, panels.BALANCE, index_code=code),
        }
    else:
        remedy = "It needs two phenotypes with persons who can be matched. See the match_ keys of [phenotypes]."
        ui.absent("No comparison", remedy, "", "comparison")
    if data.has("phenotypes.companions", index_code=code):
        tabs["Members"] = lambda: ui.show(panels.TRAITS, panels.COMPANIONS, panels.SPLITS, index_code=code)
    if tabs:
        ui.tabs(tabs)


ui.heading("Phenotypes of one disease", "The company that a disease keeps, and whether that changes what follows.")
verdicts = data.rows(panels.DISEASES).frame
codes = verdicts if len(verdicts) else data.query("SELECT DISTINCT index_code, title FROM phenotypes.groups").frame
if len(codes):
    names = {row.index_code: titled(row.index_code, row.title) for row in codes.itertuples()}
    disease(ui.diagnosis(names, next(iter(names)), "Disease", 480))
    if len(verdicts) > 1:
        ui.show(panels.DISEASES)
elif not ui.undated("No phenotypes", order_serves=True):
    ui.absent(
        "No phenotypes",
        "Name diseases in index_codes, under [phenotypes] in the study file, and refresh.",
        '[phenotypes]\nindex_codes = ["E66"]',
        "phenotypes",
        "comparison",
    )
ui.notes("phenotypes.find", "comparison")
