"""How each method makes two arms comparable, and when it cannot."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from comorbase.analyses.effects import verdicts
from comorbase.analyses.effects.settings import DEMOGRAPHICS, Effect
from comorbase.analyses.effects.variables import Baseline
from comorbase.udf import propensity
from comorbase.udf.two_arms import Model

FEWEST = 10
"""Entries that an arm needs."""


@dataclass(frozen=True)
class Design:
    """Every array has a row for each of `rows`, which are places in the baseline."""

    rows: np.ndarray
    exposed: np.ndarray
    person: np.ndarray
    logit: np.ndarray
    sets: np.ndarray
    """From 1, or 0 for none."""
    weights: dict[str, np.ndarray]
    """Of the crude and the adjusted risks."""
    models: dict[str, Model]
    clusters: np.ndarray
    overlap: float
    verdict: str


def too_few(exposed: np.ndarray) -> str:
    if exposed.sum() < FEWEST:
        return verdicts.TOO_FEW_EXPOSED
    return verdicts.TOO_FEW_COMPARATORS if (~exposed).sum() < FEWEST else ""


def build(base: Baseline, effect: Effect, seed: int, rows: np.ndarray | None = None) -> Design:
    """The design of all entries, or of a stratum of them, which gets a propensity score of its own."""
    rows = np.arange(base.exposed.size) if rows is None else rows
    exposed, person, sets, sampled = base.exposed[rows], base.person[rows], base.sets[rows], effect.design == "sampling"
    history = np.flatnonzero(base.flagged["name"].isin(base.adjust))
    flags = base.flags[:, history][rows]
    # Weights on anything else would undo the matching, unless they hold what was matched on.
    balanced = base.terms([*base.adjust, *DEMOGRAPHICS] if sampled else base.adjust)[rows]
    logit = propensity.logits(exposed, balanced, flags)

    alone = exposed[:, None].astype(np.float64)
    repeats = person if np.bincount(person).max() > 1 else None
    crude = Model(alone, strata=sets, persons=repeats) if sampled else Model(alone, clusters=repeats)
    before = propensity.matched_weights(exposed, sets - 1) if sampled else np.ones(rows.size)
    after, clusters = propensity.overlap_weights(exposed, logit), person
    if effect.design == "overlap":
        adjusted = crude._replace(weights=after)
    elif effect.design == "matching":
        sets = propensity.matched(exposed, logit, effect.ratio, np.random.default_rng(seed)) + 1
        after, clusters = propensity.matched_weights(exposed, sets - 1), sets if repeats is None else person
        adjusted = Model(alone, weights=after, clusters=clusters)
    else:  # hundreds of categories and drugs would overfit a Cox model, so they enter through the score
        score = [logit, logit**2] if history.size else []
        adjusted = crude._replace(x=np.column_stack([alone, base.terms(base.adjust)[rows], *score]))

    overlap, verdict = propensity.overlap(exposed, logit), too_few(exposed[after > 0])
    if overlap < propensity.LEAST_OVERLAP:
        verdict = verdicts.NO_OVERLAP
    elif verdict and effect.design == "matching":
        verdict = verdicts.TOO_FEW_MATCHES
    elif not verdict and adjusted.weights is not None:
        values = sparse.hstack([sparse.csr_array(balanced), flags], format="csr")
        differences = propensity.balance(exposed, values, [before, after])[1].difference
        verdict = verdicts.UNBALANCED if propensity.unbalanced(exposed, after, differences).any() else ""
    weights, models = {"crude": before, "adjusted": after}, {"crude": crude, "adjusted": adjusted}
    return Design(rows, exposed, person, logit, sets, weights, models, clusters, overlap, verdict)
