"""Normal-theory inference: the 95% z, the Wald test, and the odds ratio of 2x2 tables."""

from typing import Any

import numpy as np

Z_95 = 1.959963984540054


def wald_p(estimate: Any, error: Any) -> Any:
    """The two-sided p-value of an estimate with this standard error."""
    from scipy.special import erfc

    return erfc(np.abs(estimate / error) / np.sqrt(2))


def log_odds_ratio(*cells: Any) -> tuple[Any, Any]:
    """The log odds ratio of the tables [[a, b], [c, d]], and its standard error. An empty cell counts as 0.5."""
    a, b, c, d = (np.maximum(cell, 0.5) for cell in cells)
    return np.log(a * d / (b * c)), np.sqrt(1 / a + 1 / b + 1 / c + 1 / d)


def wilson(cases: Any, persons: Any) -> tuple[Any, Any]:
    """The 95% limits of a share. It uses only arithmetic, so it takes arrays or Ibis columns."""
    centre, size = cases + Z_95**2 / 2, persons + Z_95**2
    upper = (centre + Z_95 * (cases * (1 - cases / persons) + Z_95**2 / 4) ** 0.5) / size
    return cases / persons * cases / size / upper, upper
