"""Registries in which persons differ in everything but no diagnosis leads to another, unless that is planted."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

YEAR = 365.25
FIRST_DAY, LAST_DAY = 10_957, 18_261  # 2000 to 2019
CATEGORIES = [f"{letter}{number}" for letter in "KMNH" for number in range(10, 100)]


@dataclass
class Registry:
    """Days count from 1970, and each visit has a day of its own."""

    persons: pd.DataFrame
    visits: pd.DataFrame
    diagnoses: pd.DataFrame

    def tables(self) -> dict[str, pd.DataFrame]:
        """As comorbase reads them."""

        def dated(days: pd.Series) -> pd.Series:
            return pd.to_datetime(days, unit="D").dt.date

        p, v, d = self.persons, self.visits, self.diagnoses
        persons = {"person_id": p.index, "sex": np.array(["F", "M"])[p.sex], "birth_date": dated(p.born)}
        persons |= {"death_date": dated(p.last_day.where(p.died)), "observed_from": dated(p.first_day)}
        return {
            "persons": pd.DataFrame(persons | {"observed_to": dated(p.last_day)}),
            "stays": pd.DataFrame({"stay_id": v.index, "person_id": v.person, "end_date": dated(v.day)}),
            "diagnoses": pd.DataFrame({"person_id": d.person, "stay_id": d.visit, "code": np.array(CATEGORIES)[d.key]}),
        }


def registry(
    size: int,
    categories: int,
    seed: int,
    *,
    one_code: bool = False,
    admitted: float = 0,
    families: int = 0,
    chains: tuple[tuple[int, ...], ...] = (),
) -> Registry:
    """Persons differ in age, sex, frailty, visit rate, entry, dropout and death, and codes in age, sex and trend.

    A visit has independent codes or, with `one_code`, exactly one. A share is `admitted`, with eight codes more. The
    categories of a family share a lasting cause, so they go together in no order. In a chain, a first record leads in
    50% to the next category within three years.
    """
    rng = np.random.default_rng(seed)
    born = FIRST_DAY - (rng.uniform(15, 75, size) * YEAR).astype(int)
    sex, frailty = rng.integers(0, 2, size), rng.gamma(2, 1 / 2, size)
    first_day = np.where(rng.random(size) < 0.4, rng.integers(FIRST_DAY, LAST_DAY - 1500, size), FIRST_DAY)
    leaves = np.minimum(first_day + rng.exponential(30 * YEAR, size), LAST_DAY).astype(int)
    rate = 2e-5 * frailty**0.5 * np.exp(0.095 * (first_day - born) / YEAR)
    dies = first_day + (np.log1p(0.095 * rng.exponential(size=size) / rate) / 0.095 * YEAR).astype(int)
    last_day = np.minimum(leaves, dies)
    persons = pd.DataFrame(
        {"sex": sex, "born": born, "first_day": first_day, "last_day": last_day, "died": dies <= leaves}
    )

    years = (last_day - first_day + 1) / YEAR
    person = np.repeat(np.arange(size), rng.poisson(1.2 * frailty * rng.lognormal(-0.12, 0.5, size) * years))
    day = rng.integers(first_day[person], last_day[person] + 1)
    age, era = ((day - born[person]) / YEAR - 55) / 20, (day - FIRST_DAY) / (LAST_DAY - FIRST_DAY) - 0.5
    kept = rng.random(len(day)) < np.minimum(0.5 * np.exp(0.3 * age + 0.4 * era), 1)
    person, day, age, era = person[kept], day[kept], age[kept], era[kept]
    common = rng.lognormal(0, 0.8, categories)
    common[[key for chain in chains for key in chain]] = 1.5
    effects = rng.normal(0, [[0.4], [0.5], [0.4]], (3, categories))
    chance = np.exp(np.column_stack([age, era, sex[person] - 0.5]) @ effects) * common * 1.2 / common.sum()
    if families:
        chance *= rng.lognormal(-0.32, 0.8, (size, families))[person][:, np.arange(categories) % families]
    if one_code:
        totals = chance.cumsum(axis=1)
        visit, key = np.arange(len(day)), (totals < rng.random((len(day), 1)) * totals[:, -1:]).sum(axis=1)
    else:
        visit, key = np.nonzero(rng.random(chance.shape) < chance)
    if admitted:
        long = np.flatnonzero(rng.random(len(day)) < admitted).repeat(8)
        totals = chance[long].cumsum(axis=1)
        drawn = (totals < rng.random((len(long), 1)) * totals[:, -1:]).sum(axis=1)
        visit, key = np.append(visit, long), np.append(key, drawn)
    visits = pd.DataFrame({"person": person, "day": day})
    diagnoses = pd.DataFrame({"person": person[visit], "day": day[visit], "key": key, "visit": visit})

    for earlier, later in (step for chain in chains for step in pairwise(chain)):
        first = diagnoses[diagnoses.key == earlier].groupby("person", as_index=False).day.min()
        first["day"] += rng.integers(1, int(3 * YEAR), len(first))
        added = first[(rng.random(len(first)) < 0.5) & (first.day <= last_day[first.person])]
        diagnoses = pd.concat([diagnoses, added.assign(key=later, visit=len(visits) + np.arange(len(added)))])
        visits = pd.concat([visits, added], ignore_index=True)
    return Registry(persons, visits, diagnoses.reset_index(drop=True))


def findings(made: Registry, margin: float = 1.1) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The ordered pairs and those that go together, as a refresh finds them but without its files."""
    from comorbase.udf import histories, pairs, succession

    p, d = made.persons, made.diagnoses
    count = int(d.key.max()) + 1
    columns = (column.to_numpy(np.int32) for column in (d.person, d.key, d.day, 0 * d.day + histories.NO_STAY))
    held = histories.narrowed(histories.first_records(len(p), *columns, np.arange(count).repeat(2)), count + 1)
    periods = np.column_stack([p.index, p.sex, p.born, p.first_day + 730, p.last_day])
    sums = succession.sums(held, periods, count, 1826, FIRST_DAY + 1826 * np.arange(4))
    ordered = succession.judged(sums, ~np.eye(count, count + 1, dtype=bool), 10, margin)
    middle, usual = (
        (p.first_day + p.last_day) / 2,
        made.visits.groupby("person").day.mean().reindex(p.index, fill_value=0),
    )
    band, band_at_stays, period = (
        (days // (5 * YEAR)).to_numpy(int) for days in (middle - p.born, usual - p.born, usual - FIRST_DAY)
    )
    coarse = pairs.strata(p.sex.to_numpy(), band)
    fine = pairs.strata(p.sex.to_numpy(), band_at_stays, period)
    found = pairs.together(
        held, np.arange(len(p)), coarse, fine, np.diff(held.starts), np.ones((count, count), bool), 10, margin
    )
    return pd.DataFrame(ordered), pd.DataFrame(found)
