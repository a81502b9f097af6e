"""Statistics recomputed from protected counts. A hidden count is NaN, and so is all that depends on it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from comorbase.disclosure.rules import Formula
from comorbase.udf.multiple_testing import benjamini_hochberg
from comorbase.udf.survival import poisson_limits

Z_95 = float(special.ndtri(0.975))


def ratio(numerator: str, denominator: str, scale: float = 1) -> Formula:
    return lambda rows: scale * rows[numerator] / rows[denominator]


def share(part: str, rest: str) -> Formula:
    return lambda rows: rows[part] / (rows[part] + rows[rest])


def poisson(events: str, exposure: str, prefix: str = "") -> dict[str, Formula]:
    """The exact 95% limits of a rate."""

    def limit(side: int) -> Formula:
        return lambda rows: poisson_limits(rows[events].fillna(0))[side] / rows[exposure].where(rows[events].notna())

    return {f"{prefix}lower": limit(0), f"{prefix}upper": limit(1)}


def wald_p(estimate: Any, error: Any) -> Any:
    return special.erfc(np.abs(estimate / error) / np.sqrt(2))


def log_odds_ratio(rows: pd.DataFrame, cells: str) -> tuple[pd.Series, pd.Series]:
    """The natural log of a 2x2 table's odds ratio, and its standard error. An empty cell counts as 0.5."""
    a, b, c, d = (rows[cell].clip(lower=0.5) for cell in cells.split())
    return np.log(a * d / (b * c)), np.sqrt(1 / a + 1 / b + 1 / c + 1 / d)


def wald(
    name: str, fit: Callable[[pd.DataFrame], tuple[pd.Series, pd.Series]], scale: Callable[[Any], Any] = np.exp
) -> dict[str, Formula]:
    """A ratio with its 95% limits and p-value, from a function that gives its log and that log's standard error."""

    def at(errors: float) -> Formula:
        def formula(rows: pd.DataFrame) -> Any:
            estimate, error = fit(rows)
            return scale(estimate + errors * error)

        return formula

    return {name: at(0), "lower": at(-Z_95), "upper": at(Z_95), "p_value": lambda rows: wald_p(*fit(rows))}


def q_value(*family: str) -> Formula:
    """Benjamini-Hochberg over the rows that keep a p-value."""
    return lambda rows: rows.groupby(list(family), dropna=False)["p_value"].transform(benjamini_hochberg)
