"""Statistics recomputed from protected counts. A hidden count is NaN, and so is all that depends on it."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from comorbase.disclosure.rules import Formula
from comorbase.udf.multiple_testing import benjamini_hochberg
from comorbase.udf.survival import poisson_limits
from comorbase.udf.wald import Z_95, log_odds_ratio, wald_p

Fit = Callable[[pd.DataFrame], tuple[pd.Series, pd.Series]]
"""Gives the log of a ratio, and that log's standard error."""


def ratio(numerator: str, denominator: str, scale: float = 1) -> Formula:
    return lambda rows: scale * rows[numerator] / rows[denominator]


def share(part: str, rest: str) -> Formula:
    return lambda rows: rows[part] / (rows[part] + rows[rest])


def poisson(events: str, exposure: str, prefix: str = "") -> dict[str, Formula]:
    """The exact 95% limits of a rate."""

    def limit(side: int) -> Formula:
        return lambda rows: poisson_limits(rows[events].fillna(0))[side] / rows[exposure].where(rows[events].notna())

    return {f"{prefix}lower": limit(0), f"{prefix}upper": limit(1)}


def odds_ratio(cells: str) -> Fit:
    return lambda rows: log_odds_ratio(*(rows[cell] for cell in cells.split()))


def wald(name: str, fit: Fit, scale: Callable[[Any], Any] = np.exp) -> dict[str, Formula]:
    """A ratio with its 95% limits and p-value."""

    def at(errors: float) -> Formula:
        def formula(rows: pd.DataFrame) -> Any:
            estimate, error = fit(rows)
            return scale(estimate + errors * error)

        return formula

    return {name: at(0), "lower": at(-Z_95), "upper": at(Z_95), "p_value": lambda rows: wald_p(*fit(rows))}


def q_value(fit: Fit, leverage: Mapping[str, int], *family: str) -> Formula:
    """Benjamini-Hochberg, so that neither rounding nor hiding makes a finding.

    Each count is first moved towards no difference as far as its rounding allows. `leverage` says how many roundings
    it holds, with a minus if it lowers the ratio. Hidden rows stay in the family: without them, a small arm would keep
    only the rows in which it happens to have many cases.
    """

    def formula(rows: pd.DataFrame) -> pd.Series:
        side = np.sign(fit(rows)[0])
        moved = {
            name: rows[name].mask(rows[name] > 0, (rows[name] - side * times * rows["slack"]).clip(lower=1))
            for name, times in leverage.items()
        }
        estimate, error = fit(rows.assign(**moved))
        p = wald_p(estimate, error).mask(estimate * side <= 0, 1.0).where(rows["p_value"].notna())
        return p.groupby([rows[key] for key in family]).transform(lambda part: benjamini_hochberg(part, len(part)))

    return formula
