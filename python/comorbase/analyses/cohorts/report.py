"""The report's section on cohorts."""

from comorbase.analyses.cohorts import panels
from comorbase.report.page import Material, Page


def write(page: Page, data: Material) -> None:
    cohorts = data("cohorts.attrition")["cohort"].unique()
    if len(cohorts):
        page.heading(2, "Cohorts")
    for cohort in cohorts:
        page.heading(3, cohort)
        page.flow(panels.ATTRITION, cohort=cohort)
        page.show(panels.TABLE1, cohort=cohort)
        for variable in data("cohorts.table1_strata", cohort=cohort)["variable"].unique():
            page.show(panels.table1_by(data, cohort, variable), cohort=cohort, variable=variable)
        with page.folded("Years of entry and single conditions"):
            page.show(panels.TABLE1_DETAILS, cohort=cohort)
        for index in data("indices.settings", cohort=cohort)["index_name"]:
            page.show_any(panels.SCORES, cohort=cohort, index_name=index)
        page.show(panels.FOLLOW_UP, panels.WITHHELD, panels.RATES, cohort=cohort)
        page.show(panels.VARIANTS, family=cohort)
        for outcome in data("cohorts.rates", cohort=cohort, stratum="all")["outcome"]:
            page.show(panels.CURVES["incidence"], panels.RISKS, cohort=cohort, outcome=outcome)
