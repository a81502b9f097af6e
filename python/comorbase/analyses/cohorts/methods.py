"""The report's methods for cohorts."""

from collections.abc import Iterator
from types import SimpleNamespace

import pandas as pd

from comorbase.report.methods import BREAK
from comorbase.report.page import Material


def _cohorts(s: SimpleNamespace, data: Material) -> Iterator[str]:
    for cohort, rules in data("cohorts.attrition").groupby("cohort"):
        yield f"The rules of {cohort} were, in turn: {'; '.join(rules['rule'].iloc[1:])}."
        for index in data("indices.settings", cohort=cohort).itertuples():
            yield f"{index.index_title}. {index.description.rstrip('.')}."
        for row in data("cohorts.follow_up", cohort=cohort).to_dict("records"):
            if pd.isna(row["withheld"]):
                yield (
                    f"The outcome {row['outcome']} ({row['definition']}) was followed from {row['starts']}"
                    f" until it occurred, or until {row['ends']}."
                )
        yield BREAK
    if len(data("cohorts.table1_strata")):
        yield "Standardised differences compare each stratum with the rest of its cohort."
    if len(data("cohorts.rates")):
        yield (
            "Cumulative incidence is the Aalen-Johansen estimate with death competing; rates have exact Poisson limits."
        )
        entries = (cohort["entry"]["occurrence"] for cohort in data.settings["cohorts"].values())
        if "every" in entries and data("cohorts.rates")["design_effect"].notna().any():
            yield (
                "Where a person entered more than once, the variances were clustered by person: the infinitesimal "
                "jackknife for curves, and a sandwich estimate for rates."
            )


METHODS = {"Cohorts": _cohorts}
