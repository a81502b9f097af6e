"""One disease's phenotypes, and their matched comparison."""

from comorbase.analyses.phenotypes import panels
from comorbase.charts.theme import titled
from comorbase.server import data
from comorbase.server import parts as ui

MEASURES = {"prevalence": "At the start", "incidence": "New in the target period", "later_incidence": "New later on"}


def diagnoses(code: str) -> None:
    measure = ui.switch("Diagnoses", "measure", MEASURES)
    ui.show(panels.SHARES[measure], panels.RATIOS[measure], panels.BLOCKS, index_code=code, measure=measure)


def mortality(code: str) -> None:
    if len(data.rows(panels.SURVIVAL, index_code=code)):
        ui.show(panels.SURVIVAL, panels.HAZARDS, index_code=code)
    else:
        ui.absent("No survival", "It needs dated stays and a death_date in the persons table.", "", "comparison")


def disease(code: str) -> None:
    ui.show(panels.GROUPS, index_code=code)
    if not data.has("phenotypes.comparison", index_code=code):
        remedy = "It needs two clusters with persons who can be matched. See the match_ keys of [phenotypes]."
        ui.absent("No comparison", remedy, "", "comparison")
        return
    ui.tabs(
        {
            "Diagnoses": lambda: diagnoses(code),
            "Mortality": lambda: mortality(code),
            "Matching": lambda: ui.show(panels.MATCHING, panels.BALANCE, index_code=code),
        }
    )


ui.heading("Phenotypes of one disease", "The company that a disease keeps, and whether that changes what follows.")
codes = data.query("SELECT DISTINCT index_code, title FROM phenotypes.groups ORDER BY ALL").frame
if len(codes):
    disease(ui.choose("Disease", "code", {row.index_code: titled(*row[1:]) for row in codes.itertuples()}, width=480))
else:
    ui.absent(
        "No phenotypes",
        "Name diseases of the network in index_codes, under [phenotypes] in the study file, and refresh.",
        '[phenotypes]\nindex_codes = ["E66"]',
        "phenotypes",
        "comparison",
    )
ui.notes("comparison")
