"""The report's section on the disease network and on each index code's phenotypes."""

from comorbase.analyses.phenotypes import panels
from comorbase.charts.theme import titled
from comorbase.report.page import MOST_PARTS, Material, Page


def write(page: Page, data: Material) -> None:
    if not data.settings.get("phenotypes"):
        return
    page.heading(2, "Disease network")
    page.flow(panels.ATTRITION)
    if data("phenotypes.scores").empty:
        page.text("No model could be fitted to these data. The table meta.steps in the warehouse says why.", "warning")
    else:
        page.show(panels.SCORES, panels.FIT, panels.NETWORK)
        page.show_any(panels.CLUSTERS, most=20)
        _predictions(page, data)
    if data("phenotypes.synergies")["synergy"].notna().any():
        page.show_any(panels.SYNERGIES, panels.ALL_SYNERGIES, most=20)
    page.show_any(panels.LIFTS, most=20)
    page.show_any(panels.PAIRS)
    codes = data("phenotypes.groups").groupby("index_code")["persons"].sum().nlargest(MOST_PARTS).index
    if len(codes) or len(data("phenotypes.diseases")):
        page.heading(2, "Phenotypes")
        page.show_any(panels.DISEASES, most=20)
    for code in codes:
        page.heading(3, titled(code, data("phenotypes.groups", index_code=code)["title"].iloc[0]))
        page.show(panels.GROUPS, index_code=code)
        if len(data("phenotypes.companions", index_code=code)):
            page.show(panels.TRAITS, index_code=code)
            with page.folded("How the phenotypes were made and tested"):
                page.show(panels.COMPANIONS, panels.SPLITS, index_code=code)
        if data("phenotypes.comparison", index_code=code).empty:
            page.text("There are not two phenotypes with enough matched persons to compare.", "warning")
            continue
        page.show(panels.MATCHING, panels.SHARES["prevalence"], panels.RATIOS["incidence"], index_code=code)
        if len(data("phenotypes.survival", index_code=code)):
            page.show(panels.SURVIVAL, panels.HAZARDS, index_code=code)
        with page.folded("Balance and later diagnoses"):
            page.show(panels.BALANCE, panels.RATIOS["later_incidence"], index_code=code)
        with page.folded("The ratios in figures"):
            for measure in panels.RATIOS:
                with page.about(measure.replace("_", " ")):
                    page.show(panels.BLOCKS, most=25, index_code=code, measure=measure)


def _predictions(page: Page, data: Material) -> None:
    features = data("phenotypes.predictions").groupby("feature")["at_risk"].max().nlargest(3).index
    if len(features):
        with page.folded("What the commonest features predict"):
            for feature in features:
                with page.about(f"feature {feature}"):
                    page.show(panels.PREDICTS, feature=feature)
