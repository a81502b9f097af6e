"""Whom the cases are counted among, and in which years and age bands."""

from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np

from comorbase.analyses.burden import populations
from comorbase.analyses.burden.settings import Burden
from comorbase.engine.context import Context
from comorbase.engine.steps import Skip
from comorbase.errors import UserError
from comorbase.models.shared.population import SEXES
from comorbase.udf.histories import Array

READS = "work.coverage_end work.extent settings.burden store.source store.coverage"
KEYS = "standard population age_bands first_year last_year"
PATIENTS_ALONE = (
    "Nearly every person has a stay, so these look like patients and not a population, and rates among them "
    'would be too high. Add population = "FILE" under [burden], with the population by year, sex and age. If they are '
    'the population that you mean, add population = "persons".'
)


@dataclass(frozen=True)
class Basis:
    years: range
    last_whole_year: int
    """The last whose final day is covered."""
    bands: Array
    """The age at which each begins."""
    weights: Array
    dated: bool
    """Whether the years are real."""
    ended: bool
    """Whether it is known who is covered on a given day."""
    reason: str | None
    """Why there is no denominator."""
    persons: Array | None
    """From a table of counts, by sex, year and band."""
    days: Array | None
    """The same times the days of the year in which first diagnoses count."""

    @property
    def labels(self) -> list[str]:
        ends = [f"-{age - 1}" for age in self.bands[1:]] + ["+"]
        return [*(f"{age}{end}" for age, end in zip(self.bands, ends, strict=True)), "unknown"]


def basis(ctx: Context[Burden]) -> Basis:
    s, note = ctx.settings, partial(ctx.note, "burden")
    [(calendar, unknown_end)] = ctx.rows("SELECT calendar, records_unknown FROM store.source, work.coverage_end")
    [(first, last)] = ctx.rows("SELECT min(observed_from), max(observed_to) FROM store.coverage")
    if first is None:
        raise Skip("nobody has any coverage.")
    [(begin, end, patients_alone)] = ctx.rows("SELECT records_begin, records_end, patients_alone FROM work.extent")
    first, last = max(first, begin or first), min(last, end or last)
    if end:
        note(f"The source has diagnoses only until {end}, so nothing later is measured.")
    years = range(max(first.year, s.first_year or 0), min(last.year, s.last_year or last.year) + 1)
    standard = populations.standard(s.standard, note)
    counts = populations.counts(s.population, note) if isinstance(s.population, Path) else {}
    if counts:
        years = _counted_years(ctx, years, {year for year, _, _ in counts})
    if not years:
        raise Skip(f"no year is left. The data cover {first.year} to {last.year}: check first_year and last_year.")
    bands = _bands(ctx, {"standard": set(standard)} | ({"population": {age for *_, age in counts}} if counts else {}))
    weights = np.bincount(np.searchsorted(bands, list(standard), side="right"), list(standard.values()))[1:]

    reason = unknown_end
    if not reason and not s.population and patients_alone:
        reason = PATIENTS_ALONE
    if reason:
        note(f"There are cases, but no rates or shares. {reason}")
    if calendar == "shifted":
        note("Dates are shifted, so calendar years mean nothing. Only burden.by_age is filled.")
    whole = min(years[-1], last.year - (last < date(last.year, 12, 31)))
    counted = _counted(ctx, counts, years, bands) if counts else (None, None)
    return Basis(years, whole, bands, weights, calendar == "shared", not unknown_end, reason, *counted)


def _counted_years(ctx: Context, years: range, given: set[int]) -> range:
    both = given.intersection(years)
    kept = range(min(both, default=0), max(both, default=0) + 1)
    if not both or len(both) < len(kept):
        lacking = min(set(kept if both else years) - both, default=years.start)
        raise UserError(f"[burden] population: the file has no rows for {lacking}. Add them.")
    if kept != years:
        ctx.note("burden", f"Only {kept.start} to {kept[-1]} are measured, since the population has no other years.")
    return kept


def _bands(ctx: Context[Burden], starts: dict[str, set[int]]) -> Array:
    """A band that begins within a band of the standard or the population is merged with the one below."""
    bands = ctx.settings.age_bands
    for key, ages in starts.items():
        if bands[0] not in ages:
            raise UserError(
                f"[burden] {key} has no age band that begins at {bands[0]}, where age_bands begins. "
                f"Choose age_bands among {', '.join(map(str, sorted(ages)))}."
            )
        if merged := [str(age) for age in bands if age not in ages]:
            ctx.note("burden", f"No age band begins at {', '.join(merged)}, since none does in the {key}.")
        bands = [age for age in bands if age in ages]
    return np.array(bands)


def _counted(ctx: Context, counts: populations.Counts, years: range, bands: Array) -> tuple[Array, Array]:
    persons = np.zeros((len(SEXES), len(years), len(bands) + 1))
    for (year, sex, age), count in counts.items():
        if year in years and age >= bands[0]:
            persons[SEXES.index(sex), year - years.start, np.searchsorted(bands, age, side="right") - 1] += count
    query = "SELECT counted_from, least(data_end, records_end) FROM settings.burden, store.source, work.extent"
    [(first, last)] = ctx.rows(query)
    days = [max((min(last, date(year, 12, 31)) - max(first, date(year, 1, 1))).days + 1, 0) for year in years]
    persons = persons.round().astype(np.int64)
    return persons, persons * np.array(days)[:, None]
