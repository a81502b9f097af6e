"""What is known of each entry when it enters, as arrays: for adjustment, and for the table of balance."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from comorbase.analyses.cohorts.settings import Cohort
from comorbase.analyses.effects.settings import COUNTS, DEMOGRAPHICS, HISTORY, POPULATION, Effect
from comorbase.engine.context import Context
from comorbase.errors import UserError, did_you_mean
from comorbase.models.effects import history
from comorbase.sqltext import quote
from comorbase.udf.two_arms import Firsts

COMMON, FEWEST = 0.01, 10
"""An earlier category or drug group counts if this share of either arm has it, and so many entries."""
MOST_LEVELS = 100


@dataclass(frozen=True)
class Variable:
    name: str
    """As in `adjust`."""
    label: str
    values: np.ndarray
    """NaN where it is unknown."""

    @property
    def term(self) -> np.ndarray:
        """As a model takes it. Unknown values get the mean, beside a variable of their own."""
        known = ~np.isnan(self.values)
        filled = np.where(known, self.values, self.values[known].mean())
        return np.log1p(np.maximum(filled, 0)) if self.name in COUNTS else filled


@dataclass(frozen=True)
class Baseline:
    """Every array has a row for each entry, in the order of their keys."""

    first_key: int
    exposed: np.ndarray
    person: np.ndarray
    sets: np.ndarray
    age: np.ndarray
    female: np.ndarray
    variables: list[Variable]
    flags: sparse.csr_array
    flagged: pd.DataFrame
    """For each column of flags: its kind, its variable, and its name in `adjust`."""
    firsts: Firsts
    """Days from the index date, and 0 for history. Without the categories that decide the arm."""
    adjust: list[str]

    def terms(self, names: list[str]) -> np.ndarray:
        columns = [variable.term for variable in self.variables if variable.name in names]
        return np.column_stack(columns) if columns else np.zeros((self.exposed.size, 0))


def _numbers(column: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(column).astype(np.float64), np.nan)


def load(ctx: Context, name: str, effect: Effect, cohort: Cohort, doubtful: bool = True) -> Baseline:
    """Without `doubtful`, what was first coded at a discharge after the index day is no history, unless it decides the
    arm."""
    facts = ctx.arrays(history.facts(name))
    exposed, size = np.asarray(facts["exposed"]), len(facts["exposed"])
    first = int(facts["entry_key"][0])
    own = f"entry_key BETWEEN {first} AND {first + size - 1}"

    query = f"SELECT number, (entry_key - {first})::INT AS entry, day FROM work.effect_firsts WHERE {own}"
    categories = ctx.frame(
        "SELECT category, category IN (SELECT code FROM work.effect_defining WHERE effect = ? AND kind = 'diagnosis')"
        " AS defining FROM work.effect_categories ORDER BY number",
        [name],
    )
    if not doubtful:
        query += (
            f" AND (NOT doubtful OR number IN (SELECT unnest({np.flatnonzero(categories.defining).tolist()}::INT[])))"
        )
    firsts = Firsts(*ctx.arrays(query).values())
    other = ~categories.defining.to_numpy(bool)[firsts.outcome]
    earlier = firsts.day == 0
    # Against the population, the index diagnosis tells as much of a person's frailty as any other does.
    counted = earlier if effect.comparator == POPULATION else earlier & other
    facts["earlier_categories"] = np.bincount(firsts.entry[counted], minlength=size)

    [(calendar,)] = ctx.rows("SELECT calendar FROM store.source")
    age, female = _numbers(facts["age"]), _numbers(facts["female"])
    variables = [Variable("age", "age", age), Variable("sex", "sex F", female)]
    variables += [Variable(key, key, _numbers(facts[key])) for key in ["year"] * (calendar == "shared") + [*COUNTS]]
    variables += _covariates(ctx, own, first, size)
    adjust = _default(effect, cohort, age, np.asarray(facts["set_id"])) if effect.adjust is None else effect.adjust
    for key in dict.fromkeys(effect.adjust or []):
        if key not in (known := [*HISTORY, *(variable.name for variable in variables)]):
            variables += _of_persons(ctx, name, key, known)
    variables = [part for variable in variables for part in _known_and_not(variable)]

    drugs = ctx.frame(f"SELECT entry_key - {first} AS entry, drug FROM work.effect_drugs WHERE {own} AND drug NOT NULL")
    drug, groups = pd.factorize(drugs.drug, sort=True)
    earlier &= other
    entry = np.append(firsts.entry[earlier], drugs.entry.to_numpy(np.int32))
    column = np.append(firsts.outcome[earlier], (drug + len(categories)).astype(np.int32))
    flagged = pd.concat(
        [
            pd.DataFrame({"kind": "diagnosis", "name": "diagnoses", "variable": categories.category}),
            pd.DataFrame({"kind": "drug", "name": "drugs", "variable": groups}),
        ]
    )
    held = [np.bincount(column[arm[entry]], minlength=len(flagged)) for arm in (exposed, ~exposed)]
    common = ((held[0] >= COMMON * exposed.sum()) | (held[1] >= COMMON * (~exposed).sum())) & (sum(held) >= FEWEST)
    kept = common[column]
    cells = (entry[kept], (np.cumsum(common, dtype=np.int32) - 1)[column[kept]])
    flags = sparse.csr_array((np.ones(kept.sum()), cells), shape=(size, common.sum()))

    present = {variable.name for variable in variables} | set(flagged["name"][common])
    if effect.adjust is not None and (empty := [key for key in adjust if key not in present]):
        raise UserError(f'{_where(ctx, name)} names "{empty[0]}", but no entry has a value of it. Leave it out.')
    return Baseline(
        first,
        exposed,
        np.unique(facts["person_key"], return_inverse=True)[1],
        np.asarray(facts["set_id"], np.int64),
        age,
        female,
        variables,
        flags,
        flagged[common],
        Firsts(*(part[other] for part in firsts)),
        [key for key in dict.fromkeys(adjust) if key in present],
    )


def _where(ctx: Context, name: str) -> str:
    return f"{ctx.study.path.name}: [effects.{name}] adjust"


def _default(effect: Effect, cohort: Cohort, age: np.ndarray, sets: np.ndarray) -> list[str]:
    """A covariate that looks past the index day could be a consequence of the exposure."""
    covariates = [name for name, rule in cohort.covariates.items() if rule.window[1] <= 1]
    if effect.comparator != POPULATION:
        return [*DEMOGRAPHICS, *covariates, *COUNTS, *HISTORY]
    unmatched_ages = (np.abs(np.diff(age))[np.diff(sets) == 0] > 1).any()  # where the years of birth are unknown
    return ["age"] * int(unmatched_ages) + [*covariates, *COUNTS]


def _covariates(ctx: Context, own: str, first: int, size: int) -> list[Variable]:
    found: list[Variable] = []
    names = f"SELECT DISTINCT is_index, variable FROM work.effect_covariates WHERE {own} ORDER BY ALL"
    for is_index, name in ctx.rows(names):
        query = f"SELECT entry_key, value FROM work.effect_covariates WHERE {own} AND is_index = ? AND variable = ?"
        rows, values = ctx.arrays(query, [is_index, name]), np.full(size, np.nan)
        values[rows["entry_key"] - first] = _numbers(rows["value"])
        taken = name in (*DEMOGRAPHICS, *COUNTS, *HISTORY, *(variable.label for variable in found))
        found.append(Variable(name, f"{name} ({'index' if is_index else 'covariate'})" if taken else name, values))
    return found


def _of_persons(ctx: Context, name: str, column: str, known: list[str]) -> list[Variable]:
    """A column of numbers is a measure. Any other has a variable for each of its values."""
    columns = [key for key in ctx.columns("core.persons") if key not in ("person_id", *known)]
    if column not in columns:
        advice = (
            did_you_mean(column, [*known, *columns]) or f" Choose among: {', '.join(dict.fromkeys(known + columns))}."
        )
        raise UserError(
            f'{_where(ctx, name)} names "{column}", which is no covariate, index or column of persons.{advice}'
        )
    rows = ctx.frame(
        f"SELECT p.{quote(column)}::VARCHAR AS text, try_cast(text AS DOUBLE) AS number FROM work.effect_entries"
        " JOIN core.persons AS p USING (person_id) WHERE effect = ? ORDER BY entry_key",
        [name],
    )
    given, numeric = rows.text.notna(), np.isfinite(rows.number.to_numpy(np.float64))
    if (numeric == given).all():
        return [Variable(column, column, rows.number.to_numpy(np.float64))]
    levels = rows.text.value_counts().sort_index().sort_values(kind="stable").index
    if len(levels) > MOST_LEVELS:
        stray = f' It would be a number but for values such as "{rows.text[given & ~numeric].iloc[0]}".' * numeric.any()
        raise UserError(
            f'{_where(ctx, name)} names "{column}", which has {len(levels):,} different values; the limit is '
            f"{MOST_LEVELS}.{stray} Group or correct them in [source.persons]."
        )
    found = [Variable(column, f"{column} {level}", (rows.text == level).to_numpy(np.float64)) for level in levels]
    return [Variable(column, f"{column} unknown", (~given).to_numpy(np.float64))] * int(not given.all()) + found


def _known_and_not(variable: Variable) -> list[Variable]:
    unknown = np.isnan(variable.values)
    if unknown.all():
        return []
    marker = Variable(variable.name, f"{variable.name} unknown", unknown.astype(np.float64))
    return [variable, marker] if unknown.any() else [variable]
