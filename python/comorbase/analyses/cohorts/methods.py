"""The report's methods for cohorts."""

from collections.abc import Iterator
from types import SimpleNamespace

from comorbase.report.methods import BREAK
from comorbase.report.page import Material


def _cohorts(s: SimpleNamespace, data: Material) -> Iterator[str]:
    for cohort, rules in data("cohorts.attrition").groupby("cohort"):
        yield f"The rules of {cohort} were, in turn: {'; '.join(rules['rule'].iloc[1:])}."
        for index in data("indices.settings", cohort=cohort).itertuples():
            yield f"{index.index_title}. {index.description.rstrip('.')}."
        yield BREAK
    if len(data("cohorts.rates")):
        yield (
            "Cumulative incidence is the Aalen-Johansen estimate with death competing; rates have exact Poisson limits."
        )


METHODS = {"Cohorts": _cohorts}
