"""The risk that remains to someone who has come through part of a window.

At each of some days after the observation, the risks at entry are recalibrated on the instances that got that far
alive, covered and without the outcome.
"""

import numpy as np
from scipy.special import expit, logit

from comorbase.udf.calibration import logistic_line, with_slope
from comorbase.udf.risk_model import undersample
from comorbase.warehouse.queries import Queries

LANDMARKS = 30
LEAST_EVENTS = 20
"""No risk is given after the day when fewer persons than this are still to have the outcome."""
PLENTY = 50_000


class Remaining:
    def __init__(self, db: Queries, schema: str, outcome: str, model: str) -> None:
        """From the scored instances of the warehouse that is attached under this name."""
        query = f"""
            SELECT risk, label, weight, clear_days, person_key
            FROM {schema}.work.risk_scores JOIN {schema}.work.risk_labels USING (outcome, instance_key)
            WHERE outcome = ? AND model = ? AND weight > 0 ORDER BY instance_key
        """
        risks, labels, weights, clear, persons = map(np.asarray, db.arrays(query, [outcome, model]).values())
        kept = undersample(labels, 10, np.random.default_rng(0), PLENTY)
        weights = np.where(labels == 1, weights, weights * (labels == 0).sum() / (labels[kept] == 0).sum())
        scores, labels, weights = logit(risks[kept].astype(np.float64)), labels[kept], weights[kept]
        clear, persons = clear[kept], persons[kept]
        event_days = np.sort(clear[labels == 1])
        latest = np.zeros(persons.max() + 1, int)
        np.maximum.at(latest, persons[labels == 1], clear[labels == 1])
        self.last_day = int(np.sort(latest)[-min(LEAST_EVENTS, len(latest))])
        # Landmarks lie evenly in time, and close where events are close.
        steps = np.linspace(0, 1, LANDMARKS // 2)
        days = np.r_[steps * self.last_day, np.quantile(event_days, steps), 1].round()
        self._days = np.unique(days[days <= self.last_day])
        first, lines = logistic_line(scores, labels, weights)[1], []
        for left in (clear >= day for day in self._days):
            # Most instances were trained on, which steepens every slope alike. The ratio to the first is free of that.
            slope = max(logistic_line(scores[left], labels[left], weights[left])[1], 0) / first if first > 0 else 0
            lines.append(with_slope(scores[left], labels[left], weights[left], slope))
        self._intercepts, self._slopes = np.array(lines).T

    def slope(self, elapsed: np.ndarray) -> np.ndarray:
        return np.where(elapsed == 0, 1, np.interp(elapsed, self._days, self._slopes))

    def risk(self, risks: np.ndarray, elapsed: np.ndarray) -> np.ndarray:
        scores = np.interp(elapsed, self._days, self._intercepts) + self.slope(elapsed) * logit(
            risks.astype(np.float64)
        )
        return np.where(elapsed == 0, risks, expit(scores)).astype(np.float32)
