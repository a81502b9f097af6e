"""The report's methods for cohorts."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import pandas as pd

from comorbase.analyses.cohorts import wording
from comorbase.analyses.cohorts.settings import Rule
from comorbase.engine.provenance import listed
from comorbase.report.code_lists import Uses, of_index, under
from comorbase.report.methods import BREAK
from comorbase.report.page import Material

CODE_KEYS = ("diagnosis", "procedure", "drug", "leave_out")


def _lowered(text: str) -> str:
    return text[:1].lower() + text[1:] if text[1:2].islower() else text


def _rule(recorded: dict[str, Any], data: Material) -> str:
    rule = Rule.model_validate(recorded)
    times = f"{rule.min_count} or more {rule.count} of " * (rule.min_count > 1)
    return f"{times}{wording.describe_event(rule)}, {wording.window(rule, data.source['calendar'])}"


def _selection(name: str, cohort: dict[str, Any], data: Material) -> Iterator[str]:
    rules = data("cohorts.attrition", cohort=name).sort_values("step")["rule"].iloc[1:]
    yield f"The cohort {name} was selected by these rules, in turn: {'; '.join(map(_lowered, rules))}."
    for key, verb in (("include", "required"), ("exclude", "ruled out")):
        for rule in cohort.get(key, []):
            if rule.get("label"):
                yield f"“{rule['label']}” {verb} {_rule(rule, data)}."
    if kinds := cohort.get("merge_transfers"):
        stays = "Stays" if kinds is True else f"Stays of the kind {' or '.join(kinds)}"
        gap = cohort.get("transfer_gap_days")
        near = f"began at most {gap} day{'s' * (gap != 1)} after another ended" if gap else "touched or overlapped"
        yield f"{stays} that {near} were merged into one episode, so a transfer was no readmission."
    elif any(outcome.get("readmission") for outcome in cohort["outcomes"].values()):
        yield "Stays were not merged, so a transfer counted as a readmission."
    if cohort.get("dated_by") == "admission":
        yield "In this cohort a stay counted on its first day."
    if treatment := cohort.get("on_treatment"):
        yield (
            f"Purchases formed one episode until {treatment['gap_days']} days had passed after the supply ran out. A "
            f"purchase with no recorded supply lasted {treatment['days_supply']} days."
        )
    if covariates := cohort.get("covariates"):
        yield f"The covariates were {listed(f'{key} ({_rule(rule, data)})' for key, rule in covariates.items())}."


def _outcomes(name: str, cohort: dict[str, Any], data: Material) -> Iterator[str]:
    for row in data("cohorts.follow_up", cohort=name).itertuples():
        defined = f" ({row.definition})" * (row.definition != row.outcome)
        if pd.isna(row.withheld):
            yield f"The outcome {row.outcome}{defined} was followed from {row.starts} until it occurred, or until"
            yield f"{_ends(row)}, whichever came first."
        else:
            yield f"No rates or risks are given for {row.outcome}{defined}; the table of such outcomes says why."
    if days := cohort.get("days_after_last_record"):
        yield f"Where its end was not known, coverage was taken to last {days:,} days from entry."
    if len(data("cohorts.risks", cohort=name)):
        days = (f"{day:,}" for day in sorted(set(data("cohorts.risks", cohort=name)["days"])))
        strata = f", overall and by {listed(cohort['strata'])}" if cohort["strata"] else ""
        yield f"Risks were read at {listed(days)} days{strata}."


def _ends(row: Any) -> str:
    """Death does not end the wait for itself."""
    return str(row.ends).removeprefix("death, ").removeprefix("death or ") if row.definition == "death" else row.ends


def _cohorts(s: SimpleNamespace, data: Material) -> Iterator[str]:
    names = data("cohorts.attrition")["cohort"].unique()
    for name in names:
        yield from _selection(name, vars(s)[name], data)
        yield from _outcomes(name, vars(s)[name], data)
        yield BREAK
    for (title, description), rows in data("indices.settings").groupby(["index_title", "description"]):
        cohorts = f" in {listed(rows['cohort'])}" * (len(rows) < len(names))
        yield f"The {title} was scored at entry{cohorts} ({_lowered(str(description)).rstrip('.')})."
    yield BREAK
    if len(data("cohorts.table1_strata")):
        yield "Standardised differences compare each stratum with the rest of its cohort."
    if len(data("cohorts.rates")):
        yield (
            "Only the first event after each entry counted. Risks are Aalen-Johansen estimates of the cumulative "
            "incidence, with death competing. Rates have exact Poisson limits. All limits are 95% limits."
        )
        entries = (cohort["entry"]["occurrence"] for cohort in vars(s).values())
        if "every" in entries and data("cohorts.rates")["design_effect"].notna().any():
            yield (
                "Where a person entered more than once, the variances were clustered by person: the infinitesimal "
                "jackknife for curves, and a sandwich estimate for rates."
            )


def code_lists(s: SimpleNamespace, data: Material) -> Uses:
    yield from under(vars(s), CODE_KEYS, "cohorts")
    for index in data("indices.settings")["index_name"].unique():
        yield from of_index(index)


METHODS = {"Cohorts": _cohorts}
