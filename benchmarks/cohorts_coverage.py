"""How often the 95% limits of rates and curves cover a planted truth, with single and with repeated entries.

All data are synthetic. Persons are frail or not, which raises both their number of entries and their hazard.
"""

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import Bench
from comorbase.udf.survival import (
    COMPETING,
    EVENT,
    cumulative_incidence,
    design_effect,
    kaplan_meier,
    poisson_limits,
)

DAY = 365
DESIGNS = {"single entries": (0.0, 0.0), "2 to 4 entries each": (1.0, 3.0), "3 to 13 entries each": (2.0, 12.0)}
"""The mean number of further entries of a robust and of a frail person."""
Arrays = tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]


def entries(rng: np.random.Generator, persons: int, further: tuple[float, float]) -> Arrays:
    """Person, days and status. A person's entries lie within 90 days, so that most of them end in the same event."""
    frail = rng.random(persons) < 0.3
    person = np.repeat(np.arange(persons), 1 + rng.poisson(np.where(frail, further[1], further[0])))
    event, death = (90 + rng.exponential(np.where(frail, mean / 3, mean)) for mean in (1500, 4000))
    leaves = 90 + rng.uniform(100, 1500, persons)
    ends = np.stack([leaves, event, death])
    days = ends.min(axis=0)[person] - rng.uniform(0, 90, len(person))
    return person, np.ceil(days).astype(np.int64), ends.argmin(axis=0)[person]


def estimates(data: Arrays, clustered: bool = True) -> dict[str, tuple[float, ...]]:
    """Each measure with its limits."""
    person, days, status = data
    cluster = person if clustered else None
    effect = design_effect(status == EVENT, days, person) if clustered else 1.0
    events = (status == EVENT).sum()
    limits = (float(limit) * effect for limit in poisson_limits(events / effect))
    risk = cumulative_incidence(days, status, at=[DAY], cluster=cluster)
    alive = kaplan_meier(days, np.isin(status, (EVENT, COMPETING)), at=[DAY], cluster=cluster)
    return {
        "rate": tuple(count / days.sum() for count in (events, *limits)),
        "incidence": tuple(risk[name][0] for name in ("incidence", "lower", "upper")),
        "survival": tuple(alive[name][0] for name in ("survival", "lower", "upper")),
    }


def covered(design: str, persons: int, runs: int, clustered: bool = True, seed: int = 1) -> dict[str, float]:
    """The truth is each measure's value among 400,000 persons."""
    rng = np.random.default_rng(seed)
    truth = estimates(entries(rng, 400_000, DESIGNS[design]), clustered=False)
    found = [estimates(entries(rng, persons, DESIGNS[design]), clustered) for _ in range(runs)]
    return {name: float(np.mean([run[name][1] <= truth[name][0] <= run[name][2] for run in found])) for name in truth}


def run(bench: Bench) -> None:
    runs = 5000 if bench.large else 500
    for design in DESIGNS:
        for persons, clustered in ((60, True), (300, True), (1500, True), (300, False)):
            shares = ", ".join(
                f"{name} {share:.1%}" for name, share in covered(design, persons, runs, clustered).items()
            )
            bench.note(f"{design}, {persons} persons, {runs} runs{'' if clustered else ', not clustered'}: {shares}")
