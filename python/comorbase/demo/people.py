"""Who is in the synthetic registry, which long-term diseases they get, and when they die."""

from dataclasses import dataclass, field

import numpy as np

from comorbase.demo.world import (
    CODE,
    FIRST_DAY,
    LAST_DAY,
    NEVER,
    PLANTED,
    POPULATION,
    TESTS,
    YEAR,
    Array,
    Rng,
    between,
    day,
    pick,
)

DIABETES = "E11"
# For each enrichment: the span of the day that anchors the person, and the mean and spread of their age on it.
ENRICHMENTS = {
    "phenotypes": ("2003-01-01", "2005-12-31", [52, 19]),
    DIABETES: ("2001-01-01", "2013-12-31", PLANTED["diabetes"]["age"]),
    **{code: ("2011-01-01", "2015-12-31", disease["age"]) for code, disease in PLANTED["diseases"].items()},
}
_MORTALITY_AT_BIRTH, _MORTALITY_GROWTH = 1.1e-5, 0.098  # Gompertz, per year


@dataclass
class Held:
    """A long-term code, with the persons who hold it and since when."""

    code: int
    person: Array
    onset: Array
    recorded: float  # chance that a later stay records it
    stays: float = 0.0  # stays a year with it as the primary diagnosis
    drug: str | None = None
    drug_years: float = 200


@dataclass
class Patients:
    """Those with one of the planted index diseases."""

    person: Array
    onset: Array
    group: Array  # the place of their class in planted.toml


@dataclass
class People:
    """One batch of persons. Every array has a row for each, and days count from 1970."""

    female: Array
    birth: Array
    region: Array
    education: Array
    frailty: Array  # multiplies the rates of acute stays and, less strongly, of death
    levels: Array  # persons by tests: own level, in standard deviations
    arrives: Array
    leaves: Array
    stays_from: Array
    alive_until: Array  # an enriched person cannot die before this day
    enriched: Array
    anchor: Array
    enrich: str | None
    death: Array
    diabetes: Array  # day of onset, or NEVER
    both_habits: Array  # day from which the synergy acts, or NEVER
    held: list[Held] = field(default_factory=list)
    patients: dict[str, Patients] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.birth)

    @property
    def last(self) -> Array:
        """The last day on which each person is observed."""
        return np.minimum(self.leaves, self.death)

    def age(self, person: Array, days: Array) -> Array:
        return (days - self.birth[person]) / YEAR

    def risk_death(self, person: Array, since: Array, hazard: float, rng: Rng) -> None:
        """Add a cause of death, at this multiple of background mortality, for persons who are each listed once."""
        if hazard <= 0:
            return
        since = np.maximum(since, self.alive_until[person])
        rate = hazard * _MORTALITY_AT_BIRTH * np.where(self.female[person], 1, 1.5) * self.frailty[person] ** 0.3
        rate *= np.exp(_MORTALITY_GROWTH * self.age(person, since))
        years = np.log1p(_MORTALITY_GROWTH * rng.exponential(size=len(person)) / rate) / _MORTALITY_GROWTH
        self.death[person] = np.minimum(self.death[person], since + (years * YEAR).astype(np.int64))


def draw_people(count: int, enrich: str | None, share: float, rng: Rng) -> People:
    """A batch of persons with their diseases and deaths."""
    people = _demography(count, enrich, share, rng)
    people.risk_death(np.arange(count), people.arrives, 1.0, rng)
    for code in PLANTED["diseases"]:
        _index_disease(people, code, rng)
    _diabetes(people, rng)
    _conditions(people, rng)
    _habits(people, rng)
    return people


def _demography(count: int, enrich: str | None, share: float, rng: Rng) -> People:
    born = np.interp(rng.random(count), [0, 0.025, 0.14, 0.48, 0.86, 1], [1905, 1918, 1935, 1962, 1997, 2020.9])
    birth = ((born - 1970) * YEAR).astype(np.int64)
    enriched = (rng.random(count) < share) & (enrich is not None)
    anchor = np.full(count, NEVER)
    if enrich:
        first, last, (mean, spread) = ENRICHMENTS[enrich]
        anchor[enriched] = rng.integers(day(first), day(last) + 1, enriched.sum())
        age = np.clip(np.abs(rng.normal(mean, spread, enriched.sum())), 3, 88 if enrich == DIABETES else 95)
        birth[enriched] = anchor[enriched] - (age * YEAR).astype(np.int64)

    arrives, leaves = np.maximum(birth, FIRST_DAY), np.full(count, LAST_DAY)
    moves, moving_day = rng.random(count), between(arrives, leaves, rng)
    may_move = ~enriched & (moving_day - birth < 60 * YEAR)
    arrives = np.where(may_move & (moves < 0.04), moving_day, arrives)
    leaves = np.where(may_move & (moves > 0.97), moving_day, leaves)

    stays_from, alive_until = arrives.copy(), np.where(enriched, anchor, arrives)
    if enrich == "phenotypes":
        stays_from[enriched] = np.maximum(arrives[enriched], day("2003-01-01"))
        alive_until[enriched] = rng.integers(day("2006-01-01"), day("2009-01-01"), enriched.sum())
    elif enrich == DIABETES:
        alive_until[enriched] = day("2017-01-01")

    regions = np.array(list(POPULATION["regions"].values()))
    return People(
        female=rng.random(count) < np.interp(born, [1905, 1945], [0.68, 0.495]),
        birth=birth,
        region=rng.choice(len(regions), count, p=regions / regions.sum()),
        education=rng.choice(3, count, p=[0.3, 0.45, 0.25]),
        frailty=rng.gamma(2.5, 1 / 2.5, count),
        levels=rng.standard_normal((count, len(TESTS)), dtype=np.float32),
        arrives=arrives,
        leaves=leaves,
        stays_from=stays_from,
        alive_until=alive_until,
        enriched=enriched,
        anchor=anchor,
        enrich=enrich,
        death=np.full(count, NEVER),
        diabetes=np.full(count, NEVER),
        both_habits=np.full(count, NEVER),
    )


def _onsets(people: People, code: str, ever: Array | float, age: list[float], rng: Rng) -> tuple[Array, Array]:
    """Who gets a planted disease before the data end, and when."""
    count = len(people)
    onset = people.birth + (np.maximum(np.abs(rng.normal(age[0], age[1], count)), 2) * YEAR).astype(np.int64)
    onset[rng.random(count) >= ever] = NEVER
    if people.enrich == code:
        onset = np.where(people.enriched, people.anchor, onset)
    person = np.flatnonzero(onset <= LAST_DAY)
    return person, onset[person]


def _index_disease(people: People, code: str, rng: Rng) -> None:
    disease = PLANTED["diseases"][code]
    classes = list(disease["classes"].values())
    person, onset = _onsets(people, code, disease["ever"], disease["age"], rng)
    share, women, typical_age = (np.array([each[key] for each in classes]) for key in ("share", "women", "age"))
    distance = (people.age(person, onset)[:, None] - typical_age) / (1.2 * disease["age"][1])
    group = pick(share * np.where(people.female[person, None], women, 1 - women) * np.exp(-(distance**2) / 2), rng)
    people.patients[code] = Patients(person, onset, group)

    for number, planted in enumerate(classes):
        members, since = person[group == number], onset[group == number]
        people.held.append(Held(CODE[planted["code"]], members, since, PLANTED["recorded"], drug=disease.get("drug")))
        for further, chance in planted["holds"].items():
            holds = rng.random(len(members)) < chance
            people.held.append(Held(CODE[further], members[holds], since[holds], PLANTED["recorded"]))
        for test, shift in planted.get("labs", {}).items():
            people.levels[members, TESTS.index(test)] += shift
        people.risk_death(members, since, planted["hazard"] - 1, rng)


def _diabetes(people: People, rng: Rng) -> None:
    planted = PLANTED["diabetes"]
    ever = np.full(len(people), planted["ever"])
    ever[people.patients["E66"].person] *= 2
    person, onset = _onsets(people, DIABETES, ever, planted["age"], rng)
    people.diabetes[person] = onset
    people.held.append(Held(CODE["E11.9"], person, onset, recorded=0.7, stays=0.08))
    people.risk_death(person, onset, planted["hazard"] - 1, rng)


def _conditions(people: People, rng: Rng) -> None:
    count = len(people)
    families = dict.fromkeys(condition["family"] for condition in POPULATION["conditions"].values())
    liability = {family: rng.exponential(size=count) * people.frailty**0.5 for family in families}
    timing = {family: rng.standard_normal(count) for family in families}
    has_diabetes = people.diabetes < NEVER
    liability["metabolic"][has_diabetes] += 1

    for code, condition in POPULATION["conditions"].items():
        women, family = condition.get("women", 0.5), condition["family"]
        chance = condition["ever"] * 2 * np.where(people.female, women, 1 - women) * liability[family]
        if code.startswith("E10"):
            chance[has_diabetes] = 0
        person = np.flatnonzero(rng.random(count) < chance)
        mean, spread = condition["age"]
        age = np.abs(mean + spread * (0.8 * timing[family][person] + 0.6 * rng.standard_normal(len(person))))
        onset = people.birth[person] + (np.maximum(age, 1) * YEAR).astype(np.int64)
        person, onset = person[onset <= LAST_DAY], onset[onset <= LAST_DAY]
        drug, years = condition.get("drug"), condition.get("drug_years", 200)
        people.held.append(Held(CODE[code], person, onset, 0.5, condition["stays"], drug, years))
        people.risk_death(person, onset, condition.get("hazard", 1) - 1, rng)


def _habits(people: People, rng: Rng) -> None:
    planted = PLANTED["synergy"]
    shares = [*planted["shares"], planted["both"]]
    habit = rng.choice(4, len(people), p=[*shares, 1 - sum(shares)])
    onset = people.birth + (rng.uniform(18, 30, len(people)) * YEAR).astype(np.int64)
    for number, code in enumerate(planted["codes"]):
        person = np.flatnonzero((habit == number) | (habit == 2))
        people.held.append(Held(CODE[code], person, onset[person], recorded=0.85))
        people.risk_death(person, onset[person], 0.5, rng)
    people.both_habits[habit == 2] = onset[habit == 2]
