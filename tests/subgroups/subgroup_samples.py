"""Synthetic profiles with a known truth, and registries made of them."""

import numpy as np
import pandas as pd

from comorbase.udf.nuisance import Background


def planted(persons, classes=4, features=30, seed=0):
    """Each class has five common features of its own. Gives the profiles, the classes and the best possible guess."""
    rng = np.random.default_rng(seed)
    p = np.tile(rng.uniform(0.02, 0.06, features), (classes, 1))
    for k in range(classes):
        p[k, 5 * k : 5 * k + 5] = rng.uniform(0.45, 0.75, 5)
    shares = rng.dirichlet(np.full(classes, 8))
    truth = rng.choice(classes, persons, p=shares)
    matrix = (rng.random((persons, features)) < p[truth]).astype(np.uint8)
    ideal = (matrix @ np.log(p).T + (1 - matrix) @ np.log(1 - p).T + np.log(shares)).argmax(axis=1)
    return matrix, truth, ideal


def purity(truth, labels):
    """The share of each cluster that its commonest class has."""
    return [np.bincount(truth[labels == k]).max() / (labels == k).sum() for k in np.unique(labels[labels >= 0])]


def ids(persons):
    return np.array([f"p{number:05}" for number in range(persons)])


def records(matrix, codes, index_code):
    """A diagnoses table with no dates, in which everyone has the index code."""
    rows, columns = np.nonzero(np.column_stack([matrix, np.ones(len(matrix))]))
    return pd.DataFrame({"person_id": ids(len(matrix))[rows], "code": np.array([*codes, index_code])[columns]})


CODES = [f"{chapter}{number}" for chapter in "KM" for number in range(11, 26)]
QUICK = "resamples = 8\nshuffles = 3\nstarts = 4\ntraining_steps = 1000\n"

NOISES = (
    "independent codes",
    "two levels of coding",
    "uneven coding",
    "uneven follow-up",
    "uneven frailty",
    "an age gradient",
    "hospitals' habits",
    "four sex-specific codes",
    "a change of coding over the years",
    "one severity",
    "one skewed severity",
    "all together",
)


def noise(kind, persons, seed=0, classes=0):
    """Profiles whose codes go together for this reason, and any planted classes, with the persons' background."""
    rng = np.random.default_rng([seed, NOISES.index(kind)])
    age, sex = rng.integers(20, 90, persons), rng.integers(0, 2, persons)
    year, site = rng.integers(2005, 2016, persons), rng.integers(0, 4, persons)
    p = np.tile(rng.permutation(0.5 / np.arange(1, 41) ** 0.7), (persons, 1))
    shifts = {
        "an age gradient": np.outer((age - 55) / 20, rng.normal(0.3, 0.9, 40)),
        "hospitals' habits": rng.normal(0, 1.3, (4, 40))[site],
        "a change of coding over the years": np.outer(year >= 2011, rng.normal(0, 2, 40) * (rng.random(40) < 0.4)),
        "one severity": np.outer(rng.normal(0, 1, persons), rng.uniform(0, 2, 40)),
        "one skewed severity": np.outer(rng.gamma(2, 0.7, persons) - 1.4, rng.uniform(0, 2, 40)),
    }
    together = 0.6 * sum(shift for name, shift in shifts.items() if name != "one skewed severity")
    p = 1 / (1 + (1 - p) / p * np.exp(-(together if kind == "all together" else shifts.get(kind, 0))))
    if kind in ("four sex-specific codes", "all together"):
        p[:, -4:] = 0.5 * (sex[:, None] == [0, 0, 1, 1])
    truth = rng.integers(0, max(classes, 1), persons)
    for k in range(classes):
        p[truth == k, 5 * k : 5 * k + 5] = 1 - (1 - p[truth == k, 5 * k : 5 * k + 5]) * rng.uniform(0.25, 0.55, 5)
    uneven = {
        "two levels of coding": p * rng.choice([0.3, 1], (persons, 1)),
        "uneven coding": p * rng.random((persons, 1)),
        "uneven follow-up": 1 - (1 - p) ** (2 * rng.random((persons, 1))),
        "uneven frailty": 1 - (1 - p) ** rng.gamma(1, 1, (persons, 1)),
        "all together": p * rng.uniform(0.5, 1, (persons, 1)),
    }
    matrix = (rng.random(p.shape) < uneven.get(kind, p)).astype(np.uint8)
    return matrix, Background(age.astype(float), sex, year.astype(float), site)
