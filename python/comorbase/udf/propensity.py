"""Propensity scores, the weights and matched sets that follow from them, and how alike these make two arms."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from comorbase.udf.matching import UNMATCHED, match
from comorbase.udf.risk_sets import Floats, Integers

Flags = NDArray[np.bool_]

LEAST_OVERLAP = 0.1
IMBALANCE = 0.1
"""The standardised difference beyond which arms are said to differ."""
CALIPER = 0.2
"""In standard deviations of the score's logit."""
_TAIL = 0.001


def logits(exposed: Flags, dense: Floats, flags: sparse.csr_array | None = None) -> Floats:
    """The log odds of exposure, from a logistic model with a standard normal prior on each term.

    A column of `dense` with more than two values is clipped to its central 99.8%, standardised, and given a square.
    """
    from sklearn.linear_model import LogisticRegression

    terms = []
    for column in dense.T:
        low, high = column.min(), column.max()
        if ((column > low) & (column < high)).any():
            central = np.quantile(column, [_TAIL, 1 - _TAIL])
            column = np.clip(column, *central) if central[0] < central[1] else column
            column = (column - column.mean()) / column.std()
            terms += [column, column**2]
        elif low < high:
            terms.append((column - low) / (high - low))
    design = np.column_stack(terms) if terms else np.zeros((exposed.size, 1))
    if flags is not None and flags.shape[1]:
        design = sparse.hstack([sparse.csr_array(design), flags], format="csr", dtype=np.float64)
    model = LogisticRegression(C=1.0, solver="newton-cholesky", tol=1e-7, max_iter=200)
    return np.asarray(model.fit(design, exposed).decision_function(design))


def overlap_weights(exposed: Flags, logit: Floats) -> Floats:
    """Each entry's chance of being in the other arm."""
    return np.asarray(special.expit(np.where(exposed, -logit, logit)))


def overlap(exposed: Flags, logit: Floats) -> float:
    """The share of the variance of exposure that the score leaves: 1 in a trial, and 0 where it tells the arm."""
    score = special.expit(logit)
    return float((score * (1 - score)).mean() / exposed.var())


def matched(exposed: Flags, logit: Floats, ratio: int, rng: np.random.Generator) -> Integers:
    """Each entry's set, or UNMATCHED: the nearest `ratio` unused comparators within the caliper."""
    spread = np.sqrt((logit[exposed].var() + logit[~exposed].var()) / 2)
    place = np.round(logit / max(spread, 1e-9) * 1e6).astype(np.int64)
    return match((~exposed).astype(np.int64), np.zeros_like(place), place, [ratio], round(CALIPER * 1e6), rng)


def matched_weights(exposed: Flags, sets: Integers) -> Floats:
    """1 for the exposed, shared among the comparators of their set; 0 outside a set that has both."""
    sets = sets - UNMATCHED
    own, others = (np.bincount(sets, arm) for arm in (exposed, ~exposed))
    whole = (sets > 0) & (own[sets] > 0) & (others[sets] > 0)
    return np.where(whole, np.where(exposed, 1.0, 1 / np.maximum(others[sets], 1)), 0.0)


def effective_size(weights: Floats) -> float:
    """How many entries of equal weight would be as precise."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


class Balance(NamedTuple):
    """For each variable, each arm's mean, and their difference over the standard deviation before any weighting."""

    exposed: Floats
    comparator: Floats
    difference: Floats
    sd: Floats


def balance(exposed: Flags, values: Floats | sparse.csr_array, stages: list[Floats]) -> list[Balance]:
    """The balance under each set of weights. The first gives the standard deviations."""

    def means(table: Floats | sparse.csr_array, weights: Floats) -> Floats:
        arms = (weights * exposed, weights * ~exposed)
        return np.array([table.T @ (arm / arm.sum()) if arm.any() else np.full(table.shape[1], np.nan) for arm in arms])

    found = [means(values, weights) for weights in stages]
    spread = np.sqrt(np.maximum(means(values * values, stages[0]) - found[0] ** 2, 0).mean(axis=0))
    # A variable that is constant in each arm differs by nothing, or without bound.
    with np.errstate(divide="ignore", invalid="ignore"):
        return [Balance(a, b, np.where(np.isclose(a, b, 1e-9, 1e-12), 0.0, (a - b) / spread), spread) for a, b in found]


def unbalanced(exposed: Flags, weights: Floats, differences: Floats) -> Flags:
    """Which differences pass IMBALANCE by over three standard errors. In small arms, chance alone passes it."""
    error = np.sqrt(sum(1 / max(effective_size(weights[arm]), 1) for arm in (exposed, ~exposed)))
    return np.asarray(np.abs(differences) > IMBALANCE + 3 * error)
