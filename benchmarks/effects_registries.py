"""Synthetic registries with a known truth, in which a naive comparison finds what is not there."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

START, DAYS = np.datetime64("2000-01-01"), 7305
SOURCE = (
    '[source]\npath = "data"\nsystem = "icd10"\ndata_start = 2000-01-01\ndata_end = 2019-12-31\ncheck_gaps = false\n'
)
CATEGORIES = [f"{letter}{number:02}" for letter in "HKLMRST" for number in range(100)]


def _persons(size: int, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray, np.ndarray, np.ndarray]:
    """The table, and each person's frailty and first and last day. A fifth arrive late, and a fifth drop out."""
    frailty, born = rng.gamma(2, 0.5, size), rng.integers(-65 * 365, -45 * 365, size)
    first = np.where(rng.random(size) < 0.2, rng.integers(0, DAYS // 2, size), 0)
    leaves = np.where(rng.random(size) < 0.2, rng.integers(first, DAYS), DAYS - 1)
    death = first + rng.exponential(25_000 / frailty**0.5 * np.exp((born + 55 * 365) / 5000)).astype(np.int64)
    last = np.minimum(leaves, death)
    table = {
        "person_id": np.arange(size) + 1,
        "sex": rng.choice(["F", "M"], size),
        "birth_date": START + born,
        "death_date": np.where(death <= leaves, START + last, np.datetime64("NaT")),
        "observed_from": START + first,
        "observed_to": START + last,
    }
    return pd.DataFrame(table), frailty, first, last


def _records(person: np.ndarray, day: np.ndarray, **columns: object) -> pd.DataFrame:
    return pd.DataFrame({"person_id": person + 1, "date": START + day, **columns})


def frail(size: int, categories: int, planted: Mapping[str, float], seed: int) -> dict[str, pd.DataFrame]:
    """Every diagnosis, E11 among them, goes with frailty, age, sex and calendar time. E11 raises only the planted."""
    rng = np.random.default_rng(seed)
    persons, frailty, first, last = _persons(size, rng)
    age = (START - persons.birth_date.to_numpy("datetime64[D]")).astype(np.int64) / 365
    rate = frailty * np.exp((age - 55) / 25) * np.where(persons.sex == "F", 1.2, 0.8) / 600
    person = np.repeat(np.arange(size), rng.poisson(rate * (last - first + 1)))
    day = rng.integers(first[person], last[person] + 1)
    seen = rng.random(day.size) < 0.5 + 0.5 * day / DAYS
    person, day = person[seen], day[seen]

    diabetic = rng.random(day.size) < 0.02
    onset = np.full(size, DAYS)
    np.minimum.at(onset, person[diabetic], day[diabetic])
    parts = [_records(person, day, code="Z00"), _records(person[diabetic], day[diabetic], code="E11")]
    for code in CATEGORIES[:categories]:
        chance = min(0.015, 2 / categories) * np.where(day > onset[person], planted.get(code, 1), 1)
        coded = rng.random(day.size) < chance
        parts.append(_records(person[coded], day[coded], code=code))
    return {"persons": persons, "diagnoses": pd.concat(parts)}


def indicated(size: int, ratios: Mapping[str, float], seed: int) -> dict[str, pd.DataFrame]:
    """New users of A10BK or A10BB. Five earlier diseases, a drug and age lead to the first, and to every outcome."""
    rng = np.random.default_rng(seed)
    persons, _, first, last = _persons(size, rng)
    start = rng.integers(2500, 4500, size)
    users = np.flatnonzero((first < start - 800) & (start < last))
    age = (START + start - persons.birth_date.to_numpy("datetime64[D]")).astype(np.int64) / 365
    held = rng.random((size, 6)) < 0.3
    burden = held.sum(axis=1) - 1.8 + (age - 65) / 12
    exposed = rng.random(size) < 1 / (1 + np.exp(-0.9 * burden))

    diagnoses, drugs = [], [_records(users, start[users], atc=np.where(exposed[users], "A10BK01", "A10BB12"))]
    for code, has in zip(["I10", "I25", "N18", "E66", "J44", "C03CA01"], held.T, strict=True):
        own = users[has[users]]
        day = start[own] - rng.integers(1, 700, own.size)
        drugs.append(_records(own, day, atc=code)) if len(code) > 3 else diagnoses.append(_records(own, day, code=code))
    for code, ratio in ratios.items():
        day = start + 1 + rng.exponential(25_000 / (np.exp(0.4 * burden) * ratio**exposed)).astype(np.int64)
        own = users[day[users] <= last[users]]
        diagnoses.append(_records(own, day[own], code=code))
    return {"persons": persons, "diagnoses": pd.concat(diagnoses), "drugs": pd.concat(drugs)}
