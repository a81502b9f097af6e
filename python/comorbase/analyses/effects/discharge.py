"""Whether a ratio rests on the index stay's undated diagnoses, which may be the exposure's cause or its effect."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from comorbase.analyses.effects import design as designs
from comorbase.analyses.effects import outcomes, variables
from comorbase.analyses.effects.design import Design
from comorbase.analyses.effects.outcomes import Row, Times
from comorbase.analyses.effects.settings import Effect
from comorbase.analyses.effects.variables import Baseline
from comorbase.engine.context import Context
from comorbase.udf.survival import EVENT

MARGIN = 1.1
NEGLIGIBLE = 0.03
"""Entries with under this share of each arm, and of its events, cannot move a ratio by the margin."""


class DischargeCodes:
    """There is no doubt where the user has chosen what to adjust for."""

    def __init__(self, ctx: Context, name: str, effect: Effect, base: Baseline) -> None:
        self._ctx, self._name, self._effect, self._base = ctx, name, effect, base
        self._doubtful = np.zeros(base.exposed.size, bool)
        if effect.adjust is None:
            query = "SELECT DISTINCT entry_key FROM work.effect_firsts WHERE doubtful AND entry_key BETWEEN ? AND ?"
            keys = ctx.arrays(query, [base.first_key, base.first_key + base.exposed.size - 1])["entry_key"]
            self._doubtful[keys - base.first_key] = True

    @cached_property
    def without(self) -> Design:
        """The design if those diagnoses came after the entry."""
        ctx, effect = self._ctx, self._effect
        sure = variables.load(ctx, self._name, effect, ctx.study.cohorts[effect.exposed], doubtful=False)
        return designs.build(replace(sure, adjust=self._base.adjust), effect, ctx.study.seed)

    def could_move(self, outcome: np.ndarray, entry: np.ndarray) -> np.ndarray:
        """The outcomes that are worth a second fit, given the outcome and the entry of each event."""
        exposed, doubtful = self._base.exposed, self._doubtful
        if max(doubtful[exposed].mean(), doubtful[~exposed].mean()) >= NEGLIGIBLE:
            return np.unique(outcome)
        cell = 2 * outcome + exposed[entry]
        return np.unique(np.flatnonzero(np.bincount(cell, doubtful[entry]) > NEGLIGIBLE * np.bincount(cell)) // 2)

    def decide(self, design: Design, times: Times) -> bool:
        entry = np.flatnonzero(times.status == EVENT)
        if not self.could_move(np.zeros_like(entry), entry).size:
            return False
        return moved(*(outcomes.ratio(one, "adjusted", times, check=False) for one in (design, self.without)))


def moved(own: Row, other: Row) -> bool:
    """Whether another design's ratio lies beyond this one's limits, and differs from it by enough to matter."""
    if not all(np.isfinite(row.get("upper", np.nan)) for row in (own, other)):
        return False
    ratio = own["hazard_ratio"]
    return not min(own["lower"], ratio / MARGIN) <= other["hazard_ratio"] <= max(own["upper"], ratio * MARGIN)
