"""The fixed parts of the synthetic registry: its calendar, its codes and the two files that describe it."""

import functools
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
import simple_icd_10 as icd
from numpy.typing import NDArray

Array = NDArray[Any]
Rng = np.random.Generator

PLANTED_FILE = Path(__file__).with_name("planted.toml")
PLANTED = tomllib.loads(PLANTED_FILE.read_text(encoding="utf-8"))
POPULATION = tomllib.loads(Path(__file__).with_name("population.toml").read_text(encoding="utf-8"))


def day(text: str) -> int:
    """A date as days since 1970, which is how the generator keeps time."""
    return int(np.datetime64(text, "D").astype(int))


YEAR = 365.25
FIRST_DAY, LAST_DAY = day("1997-01-01"), day("2020-12-31")
NEVER = day("2200-01-01")
AGE_BANDS = np.array([1, 15, 30, 45, 60, 75])

CODES: list[str] = [code for code in icd.get_all_codes(True) if icd.is_leaf(code)]
"""Every WHO ICD-10 code with no subdivision. The generator refers to a code by its place here."""
CODE = {code: place for place, code in enumerate(CODES)}
TESTS = list(POPULATION["labs"])

_TIER_WEIGHTS = {"rare": 0.07, "usual": 1.0, "common": 4.0}


def starting_with(prefixes: list[str]) -> Array:
    """For every code, whether it starts with one of these undotted prefixes."""
    return np.array([code.replace(".", "").startswith(tuple(prefixes)) for code in CODES])


def pick(weights: Array, rng: Rng) -> Array:
    """One column for each row, drawn in proportion to the row's weights."""
    totals = weights.cumsum(axis=1)
    return (totals < rng.random(len(totals))[:, None] * totals[:, -1:]).sum(axis=1)


def spread_out(counts: Array) -> tuple[Array, Array]:
    """Each row's number, repeated by its count, and 0, 1, 2... within each row."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) - (counts.cumsum() - counts)[rows]


def between(first: Array, last: Array, rng: Rng) -> Array:
    """A day from first to last, both included."""
    return first + (rng.random(len(first)) * (last - first + 1)).astype(np.int64)


def arrivals(first: Array, last: Array, per_year: Array | float, rng: Rng) -> tuple[Array, Array]:
    """Events at a steady rate within each row's span: their rows and days."""
    counts = rng.poisson(np.maximum(last - first + 1, 0) / YEAR * per_year)
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, between(first[rows], last[rows], rng)


class Choices:
    """Several weighted lists, to draw from many at once."""

    def __init__(self, weights: Array) -> None:
        lists, self._choices = np.nonzero(weights)
        shares = (weights / weights.sum(axis=1, keepdims=True)).cumsum(axis=1)
        self._bounds = lists + (shares / shares[:, -1:])[lists, self._choices]

    def draw(self, lists: Array, uniform: Array) -> Array:
        # The margin keeps a draw next to 0 or 1 within its own list after rounding.
        return self._choices[np.searchsorted(self._bounds, lists + np.clip(uniform, 1e-9, 1 - 1e-9))]


def _within(categories: Array, ranges: str) -> Array:
    found = np.zeros(len(categories), dtype=bool)
    for entry in ranges.split():
        found |= (categories >= entry[:3]) & (categories <= entry[-3:])
    return found


@functools.cache
def themes() -> tuple[Choices, Choices]:
    """The themes of acute stays by age band and sex (band * 2 + female), and the codes of each theme."""
    categories = np.array([code[:3] for code in CODES])
    _, category = np.unique(categories, return_inverse=True)
    within_category = np.where([code.endswith(".9") for code in CODES], 6.0, 1.0)
    within_category /= np.bincount(category, within_category)[category]
    uneven = np.random.default_rng(0).lognormal(0, 0.25, category.max() + 1)[category]
    allowed = ~_within(categories, POPULATION["never"])

    by_person, by_theme = [], []
    for theme in POPULATION["themes"].values():
        weights = np.zeros(len(CODES))
        for tier, weight in _TIER_WEIGHTS.items():
            weights[_within(categories, theme.get(tier, ""))] = weight
        by_theme.append(weights * within_category * uneven * allowed)
        sexes = [theme.get("sex", sex) == sex for sex in "MF"]
        by_person.append(theme["weight"] * np.outer(POPULATION["ages"][theme["ages"]], sexes).ravel())
    return Choices(np.array(by_person).T), Choices(np.array(by_theme))
