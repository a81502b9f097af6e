"""A sample of the persons, month by month, on which periods are tried before they are proposed."""

from dataclasses import dataclass

import duckdb
import numpy as np
import pandas as pd
from numpy.typing import NDArray

SAMPLED_PERSONS = 50_000
Month = int | NDArray[np.float64]
"""Twelve times the year plus the month from 0: one for all persons, or one for each. NaN is never."""
Persons = NDArray[np.bool_]


@dataclass(frozen=True)
class Histories:
    """Each table has the column person, which numbers the sampled persons from 0."""

    stays: NDArray[np.int64]
    """Each person's number of stays."""
    months: pd.DataFrame
    """The month of each stay."""
    periods: pd.DataFrame
    """The first and last month of each period of coverage."""
    onsets: pd.DataFrame
    """The months of a person's first two days with each category, and with each ATC group such as A10B."""
    weight: float = 1
    """How many persons each stands for."""

    def count(self, persons: Persons) -> int:
        return round(int(persons.sum()) * self.weight)

    def seen(self, start: Month, stop: Month) -> Persons:
        """Who has a stay from one month up to another."""
        rows = self.months
        return self._any(rows, (rows["month"] >= _each(start, rows)) & (rows["month"] < _each(stop, rows)))

    def covered(self, start: Month, stop: Month) -> Persons:
        rows = self.periods
        return self._any(rows, (rows["first"] <= _each(start, rows)) & (rows["last"] >= _each(stop, rows) - 1))

    def onset(self, *categories: str) -> NDArray[np.float64]:
        return self._earliest(self.onsets[self.onsets["category"].isin(categories)])

    def second_sign(self, *categories: str) -> NDArray[np.float64]:
        rows = self.onsets[self.onsets["category"].isin(categories)].sort_values("month")
        return self._earliest(rows[rows.duplicated("person")])

    @property
    def first_stay(self) -> NDArray[np.float64]:
        return self._earliest(self.months)

    def _earliest(self, rows: pd.DataFrame) -> NDArray[np.float64]:
        return rows.groupby("person")["month"].min().reindex(range(len(self.stays))).to_numpy(dtype=float)

    def _any(self, rows: pd.DataFrame, chosen: pd.Series) -> Persons:
        return np.bincount(rows["person"][chosen], minlength=len(self.stays)) > 0


def _each(month: Month, rows: pd.DataFrame) -> Month:
    return month if isinstance(month, int) else month[rows["person"].to_numpy()]


def _month(day: str) -> str:
    return f"(year({day}) * 12 + month({day}) - 1)"


def read_histories(con: duckdb.DuckDBPyConnection, persons: int, has_coverage: bool) -> Histories:
    """Where coverage is still to be stated, everyone is taken as covered until they die."""

    def ask(query: str) -> pd.DataFrame:
        return con.execute(f"""
            WITH sampled AS (
                SELECT person_key, death_date, row_number() OVER (ORDER BY hash(person_key), person_key) - 1 AS person
                FROM store.persons QUALIFY person < {SAMPLED_PERSONS})
            {query}""").df()

    def of(table: str) -> str:
        return f"FROM sampled JOIN store.{table} USING (person_key)"

    periods = f"{_month('observed_from')} AS first, {_month('observed_to')} AS last {of('coverage')}"
    lifelong = f"0 AS first, coalesce({_month('death_date')}, 99999) AS last FROM sampled"
    sampled = min(persons, SAMPLED_PERSONS)
    return Histories(
        stays=np.bincount(ask(f"SELECT person {of('stays')}")["person"], minlength=sampled),
        months=ask(f"SELECT DISTINCT person, {_month('end_date')} AS month {of('stays')} WHERE end_date IS NOT NULL"),
        periods=ask(f"SELECT person, {periods if has_coverage else lifelong}").dropna(),
        onsets=ask(f"""
            SELECT person, category, {_month("date")} AS month FROM (
                SELECT person, category, date {of("diagnoses")} JOIN store.codes USING (code_key)
                UNION SELECT person, atc[:4], date {of("drugs")})
            WHERE date IS NOT NULL QUALIFY row_number() OVER (PARTITION BY person, category ORDER BY date) <= 2"""),
        weight=persons / sampled,
    )
