"""Round numbers, and steps to round them by."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

P_LEVELS = np.array([1e-100, 1e-50, 1e-20, 1e-10, 1e-6, 1e-4, 0.001, 0.01, 0.05, 0.1, 0.2, 0.5, 1])
"""About half a standard error apart, down to 1e-6."""
_NICE = np.array([1.0, 2, 5, 10])


def nice(size: Floats, otherwise: Any, down: bool = False) -> Floats:
    """The nearest of ... 0.5, 1, 2, 5, 10 ..., or the next one down, where the size is positive and finite."""
    usable = (size > 0) & np.isfinite(size)
    size = np.where(usable, size, 1)
    power = 10.0 ** np.floor(np.log10(size))
    edges = _NICE[1:] - 1e-9 if down else np.sqrt(_NICE[1:] * _NICE[:-1])
    return np.where(usable, power * _NICE[np.searchsorted(edges, size / power)], otherwise)


def to_step(values: Floats, step: Floats) -> Floats:
    return np.floor(values / step + 0.5) * step


def last_digit(values: Floats, digits: int) -> Floats:
    """What the last of so many significant digits is worth."""
    size = np.where((values != 0) & np.isfinite(values), np.abs(values), 1.0)
    return 10.0 ** np.maximum(np.floor(np.log10(size)) + 1 - digits, -290)


def significant(values: Floats, digits: int) -> Floats:
    """The float nearest to the decimal number, so that 0.1 + 0.2 is written as 0.3."""
    step = last_digit(values, digits)
    up, down = np.round(np.maximum(1 / step, 1)), np.maximum(step, 1)
    return np.round(values * up / down) * down / up + 0.0
