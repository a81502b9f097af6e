"""Hazard ratios of groups against a reference group, adjusted for age and sex."""

import numpy as np
import pandas as pd

from comorbase.udf import cox

RATIO = ["hazard_ratio", "lower", "upper", "p_value"]
REFERENCE, NO_DEATHS, NOT_PROPORTIONAL = "reference", "no deaths", "not proportional"


def group_hazards(persons: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One Cox model on the columns cluster, days, event, age and sex: a row per group, and rows by period.

    The reference is the largest cluster that has a death; outliers (-1) are a group, but never the reference. A group
    whose ratio changes over time has no single ratio, and gets one for each period.
    """
    groups = persons.groupby("cluster").event.agg(persons="size", deaths="sum")
    groups[[*RATIO, "proportional_p", "reference"]] = np.nan
    groups[["adjusted_for", "status"]] = None
    mortal = groups[groups.deaths > 0]
    if not (mortal.index >= 0).any():
        return groups.assign(status="no reference").reset_index(), pd.DataFrame()
    groups["reference"] = reference = mortal.persons[mortal.index >= 0].idxmax()
    # A group with no death has the ratio 0, at which its members add nothing to the likelihood.
    groups.loc[groups.deaths == 0, ["hazard_ratio", "status"]] = 0.0, NO_DEATHS
    groups.loc[reference, ["hazard_ratio", "status"]] = 1.0, REFERENCE
    others, persons = mortal.index.drop(reference), persons[persons.cluster.isin(mortal.index)]
    if others.empty:
        return groups.reset_index(), pd.DataFrame()

    terms = pd.DataFrame({cluster: persons.cluster == cluster for cluster in others} | _adjusters(persons))
    changing: list[int] = []
    while len(changing) < len(others):
        # One ratio that changes makes the others seem to, and bends them. So the worst cluster is set aside in turn.
        rest, kept = others.drop(changing), ~persons.cluster.isin(changing)
        design = terms[kept].drop(columns=changing)
        fit = cox.fit(persons.days[kept], persons.event[kept], design.to_numpy(float))
        fitted = pd.DataFrame(fit.columns(), design.columns)
        adjusters = [name for name in ("age", "sex") if fitted.status[name] != cox.REDUNDANT]
        groups["adjusted_for"] = ", ".join(adjusters) or "nothing"
        for column in fitted:
            groups.loc[rest, column] = fitted[column].to_numpy()[: len(rest)]
        checks = groups.proportional_p[rest]
        if not checks.min() < cox.NOT_PROPORTIONAL_BELOW:
            break
        changing.append(checks.idxmin())
    groups.loc[changing, RATIO] = np.nan
    groups.loc[changing, "status"] = NOT_PROPORTIONAL
    return groups.reset_index(), _by_period(persons, terms, changing, reference) if changing else pd.DataFrame()


def _adjusters(persons: pd.DataFrame) -> dict[str, pd.Series]:
    """Age as a linear term and sex, each with a term for those in whom it is unknown."""
    age = persons.age.astype(float)
    terms = {"age": age.fillna(age.mean()).fillna(0), "sex": persons.sex.isin(["F"])}
    return terms | {"age unknown": age.isna(), "sex unknown": persons.sex.isna()}


def _by_period(persons: pd.DataFrame, terms: pd.DataFrame, changing: list[int], reference: int) -> pd.DataFrame:
    dead = persons[persons.event & persons.cluster.isin([*changing, reference])]
    cuts = cox.period_cuts(dead.days) or [int(dead.days.median())]
    design = terms[[*changing, *terms.columns.drop(changing)]].to_numpy(float)
    fits = cox.by_period(persons.days, persons.event, design, cuts, varying=len(changing))
    periods = []
    for first, last, fitted in zip([-1, *cuts], [*cuts, persons.days.max()], fits, strict=True):
        deaths = dead.cluster[dead.days.between(first + 1, last)].value_counts()
        periods.append(
            pd.DataFrame(fitted.columns())[[*RATIO, "status"]].assign(
                cluster=changing,
                first_day=first + 1,
                last_day=last if last in cuts else None,
                deaths=deaths.reindex(changing, fill_value=0).to_numpy(),
                reference=reference,
                reference_deaths=deaths.get(reference, 0),
            )
        )
    return pd.concat(periods, ignore_index=True).astype({"last_day": "Int64"})
