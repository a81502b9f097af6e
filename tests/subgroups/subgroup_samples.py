"""Synthetic profiles with a known truth, and registries made of them."""

import numpy as np
import pandas as pd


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
