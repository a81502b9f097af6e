"""The ratio that groups would show if they differed only in how often hospitals see them."""

import numpy as np
from numpy.typing import NDArray

from comorbase.udf import cox
from comorbase.udf.wald import Z_95, wald_p

Floats = NDArray[np.float64]
Integers = NDArray[np.integer]

FEWEST_EXPECTED = 3
FEWEST_OUTCOMES = 10
REPEATS = 2
"""The first stay that is demanded selects more strongly than a second: in logs, up to twice with gamma frailty."""
DEATH_MARGIN = 2
"""The bias in deaths is inferred, and is too small where a phenotype takes several stays to be recognised."""


def of_diagnoses(ratios: Floats, expected: Floats) -> float:
    """The median ratio of the outcomes of which the smaller arm expects a few cases. Most have no true difference."""
    common = ratios[(expected >= FEWEST_EXPECTED) & ~np.isnan(ratios)]
    median = float(np.median(common)) if len(common) >= FEWEST_OUTCOMES else np.nan
    return median if 0 < median < np.inf else np.nan


def of_deaths(
    followed: Integers,
    died: NDArray[np.bool_],
    returned: Integers,
    stratum: Integers,
    arm: Integers,
    arm_followed: Integers,
    arm_returned: Integers,
) -> Floats:
    """For each arm, the factor by which the need for a stay may have raised its hazard of death.

    A person is in the study because they had a stay. Where all are seen anyway that selects nobody, and elsewhere it
    selects the frail. What it does is measured by demanding one more: the first four arrays are of persons without
    the disease, and give the hazard of those who stay away; the arms give the share who do. `returned` is the day of
    the next stay, or -1.
    """
    day = min(returned.max(initial=0), np.median(followed) / 2)

    def away(days: Integers) -> NDArray[np.bool_]:
        return (days < 0) | (days > day)

    alive = followed > day
    fitted = cox.fit(followed[alive], died[alive], away(returned[alive]), strata=stratum[alive], check=False)
    hazard = np.exp(fitted.log_ratio[0]) if fitted.status[0] == cox.ESTIMATED else np.nan
    alive, arms = arm_followed > day, arm.max() + 1
    share = np.bincount(arm[alive], away(arm_returned[alive]), arms) / np.bincount(arm[alive], minlength=arms).clip(1)
    return np.asarray((1 - share + share * hazard) ** -REPEATS)


def judge(
    ratio: Floats, lower: Floats, upper: Floats, bias: Floats, margin: float = 1
) -> tuple[NDArray[np.bool_], Floats]:
    """Whether the bias would decide each ratio, and the p-value against the bias.

    Limits that hold 1 must also hold the bias. Others must lie on the same side of the bias to the power of `margin`,
    and their ratio must be further from 1 than the bias is.
    """

    def side(null: Floats | float) -> Integers:
        return (lower > null).astype(int) - (upper < null)

    with np.errstate(divide="ignore", invalid="ignore"):
        p_value = wald_p(np.log(ratio / bias), np.log(upper / lower) / (2 * Z_95))
        swamped = (side(1) != side(bias**margin)) | (np.abs(np.log(ratio)) < np.abs(np.log(bias)))
    return ~np.isnan(bias) & np.where(side(1) == 0, side(bias) != 0, swamped), p_value
