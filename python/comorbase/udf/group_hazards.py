"""Hazard ratios of groups against a reference group, adjusted for age and sex."""

import warnings

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from lifelines.exceptions import ConvergenceError

COLUMNS = {
    "exp(coef)": "hazard_ratio",
    "exp(coef) lower 95%": "lower",
    "exp(coef) upper 95%": "upper",
    "p": "p_value",
}
WIDEST = 10  # a standard error of the log ratio beyond this means that the ratio is 0 or infinite


def group_hazards(persons: pd.DataFrame) -> pd.DataFrame:
    """One row per group, from one Cox model on the columns cluster, days, event, age and sex.

    The reference is the largest cluster that has a death; outliers (-1) are a group, but never the reference.
    """
    groups = persons.groupby("cluster").event.agg(persons="size", deaths="sum")
    groups[[*COLUMNS.values(), "reference"]] = np.nan
    groups["adjusted_for"] = None
    mortal = groups[groups.deaths > 0]
    if not (mortal.index >= 0).any():
        return groups.reset_index()
    reference = mortal.persons[mortal.index >= 0].idxmax()
    groups["reference"] = reference
    groups.loc[reference, "hazard_ratio"] = 1.0
    others = mortal.index.drop(reference)
    if len(others):
        # A group with no death has the ratio 0, at which its members add nothing to the likelihood.
        persons = persons[persons.cluster.isin(mortal.index)]
        adjusters = _adjusters(persons)
        groups["adjusted_for"] = ", ".join(name for name in ("age", "sex") if name in adjusters) or "nothing"
        terms = {str(cluster): persons.cluster == cluster for cluster in others} | adjusters
        summary = _fit(pd.DataFrame(terms | {"days": persons.days, "event": persons.event}).astype(float))
        groups.loc[others, list(COLUMNS.values())] = summary.reindex(others.astype(str)).to_numpy()
    return groups.reset_index()


def _adjusters(persons: pd.DataFrame) -> dict[str, pd.Series]:
    """Age as a linear term and sex, each with a term for those in whom it is unknown, less what is redundant."""
    age = persons.age.astype(float)
    terms = {"age": age.fillna(age.mean()).fillna(0), "sex": persons.sex.isin(["F"])}
    terms |= {"age unknown": age.isna(), "sex unknown": persons.sex.isna()}
    kept: dict[str, pd.Series] = {}
    for name, term in terms.items():
        design = pd.DataFrame(kept | {name: term}).astype(float)
        within_groups = (design - design.groupby(persons.cluster).transform("mean")).to_numpy()
        if np.linalg.matrix_rank(within_groups, tol=1e-6) > len(kept):
            kept[name] = term
    return kept


def _fit(table: pd.DataFrame) -> pd.DataFrame:
    """The finite estimates. Newton's method is tried again with short steps if it overshoots."""
    for step_size in (0.95, 0.25):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                model = CoxPHFitter().fit(table, "days", "event", fit_options={"step_size": step_size})
            except (ConvergenceError, np.linalg.LinAlgError):
                continue
            summary = model.summary
        return summary.loc[summary["se(coef)"] < WIDEST, list(COLUMNS)]
    return pd.DataFrame(columns=list(COLUMNS), dtype=float)
