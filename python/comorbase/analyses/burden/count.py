"""Count every measure in one walk over the persons."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from comorbase.analyses.burden import denominators
from comorbase.analyses.burden.denominators import Basis
from comorbase.analyses.burden.populations import STANDARDS
from comorbase.analyses.burden.settings import Burden
from comorbase.analyses.registry import histories
from comorbase.analyses.registry.together import named
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.errors import UserError
from comorbase.models.shared.population import SEXES
from comorbase.udf.histories import Array
from comorbase.udf.person_time import PERIOD, Tally
from comorbase.udf.standardisation import standardise
from comorbase.udf.survival import poisson_limits

MOST_CELLS = 30_000_000
_NAMES = "SELECT DISTINCT chronic, name FROM work.burden_members ORDER BY ALL"
_MEMBERS = """
    SELECT code_key, key FROM (SELECT code_key, dense_rank() OVER (ORDER BY chronic, name) - 1 AS key
                               FROM work.burden_members) WHERE code_key IS NOT NULL"""


class Measure(NamedTuple):
    """Arrays are by sex, year, age band and disease."""

    name: str
    diseases: list[str]
    numerator: Array
    denominator: Array
    """NaN where it is not known."""
    present: Array
    """By sex, year and age band: whether there is anybody."""


@step(
    "burden.count",
    reads=["work.burden_members work.burden_periods work.numbered_diagnoses store.persons", denominators.READS],
    writes="work.burden_cells burden.basis burden.standardised burden.combinations",
    keys=["combinations", denominators.KEYS],
)
def count(ctx: Context[Burden]) -> None:
    basis, names = denominators.basis(ctx), ctx.rows(_NAMES)
    diseases, conditions = ([name for chronic, name in names if chronic == kind] for kind in (False, True))
    if len(SEXES) * len(basis.years) * len(basis.labels) * len(diseases) > MOST_CELLS:
        raise UserError(
            f"[burden]: {len(diseases):,} diseases by {len(basis.years)} years, sex and {len(basis.bands)} age bands "
            f"are over {MOST_CELLS:,} cells. Set first_year and last_year, or name fewer diseases or age_bands."
        )
    tally = Tally(basis.years, basis.bands, len(diseases), len(conditions), basis.last_whole_year)
    for batch, held in histories.in_batches(ctx, "work.numbered_diagnoses", ctx.rows(_MEMBERS)):
        periods = f"""SELECT person_key - {batch.start}, {", ".join(PERIOD[1:])} FROM work.burden_periods
                      WHERE person_key BETWEEN {batch.start} AND {batch[-1]}"""
        tally.add(held, histories.matrix(ctx, periods), ctx.threads)

    persons = _denominator(ctx, basis, tally.by_conditions.sum(axis=-1), basis.persons, tally.cases.max(-1, initial=0))
    measures = list(_measures(ctx, basis, tally, persons, diseases, bool(conditions)))
    inhabited = np.any([measure.present[..., :-1].any(axis=(0, 1)) for measure in measures], axis=0)
    for measure in measures:
        _write_cells(ctx, basis, measure)
        if basis.dated and not basis.reason and inhabited.any():
            _write_standardised(ctx, basis, measure, np.flatnonzero(inhabited))
    if basis.dated and basis.ended and basis.last_whole_year in basis.years:
        everyone = persons[:, basis.years.index(basis.last_whole_year)].sum()
        _write_combinations(ctx, tally.combined.sum(axis=0), conditions, basis.last_whole_year, everyone)
    _write_basis(ctx, basis, np.flatnonzero(inhabited))


def _denominator(ctx: Context, basis: Basis, own: Array, counted: Array | None, ill: Array) -> Array:
    """The registry's own, or the table's. `ill` is what the commonest disease takes of it."""
    if basis.reason or counted is None:
        return np.where(own > 0, np.nan, 0) if basis.reason else own.astype(float)
    beyond = ill > counted
    beyond[SEXES.index("unknown")] = beyond[..., -1] = False
    if beyond.any():
        ctx.note(
            "burden",
            "Where the registry has more patients with one disease than the population has persons, there is no rate "
            "or share. Check that the counts are whole persons, for both sexes, and that the registry knows of deaths.",
        )
    return np.where(beyond, np.nan, counted)


def _measures(
    ctx: Context, basis: Basis, tally: Tally, persons: Array, diseases: list[str], chronic: bool
) -> Iterator[Measure]:
    days = _denominator(ctx, basis, tally.days, basis.days, tally.days_after.max(-1, initial=0))
    at_risk = np.maximum(days[..., None] - tally.days_after, 0)
    yield Measure("incidence", diseases, tally.new_cases, at_risk, (tally.days > 0) | (days > 0))
    if not (basis.dated and basis.ended):
        return
    closed = np.array(basis.years)[:, None] <= basis.last_whole_year
    present, whole = (tally.by_conditions.any(axis=-1) | (persons > 0)) & closed, persons[..., None]
    yield Measure("prevalence", diseases, tally.cases, np.broadcast_to(whole, tally.cases.shape), present)
    if chronic:
        counts = tally.by_conditions.copy()
        counts[..., 0] = np.nan_to_num(np.maximum(persons - counts[..., 1:].sum(axis=-1), 0))
        counts = np.concatenate([counts, counts[..., 2:].sum(axis=-1, keepdims=True)], axis=-1)
        numbers = [*map(str, range(counts.shape[-1] - 1)), "2+"]
        yield Measure("multimorbidity", numbers, counts, np.broadcast_to(whole, counts.shape), present)


def _write_cells(ctx: Context, basis: Basis, measure: Measure) -> None:
    name, diseases, numerator, denominator, present = measure
    if not basis.dated:
        numerator, denominator, present = (part.sum(axis=1, keepdims=True) for part in measure[2:])
    sex, year, band = (np.tile(places, len(diseases)) for places in np.nonzero(present))
    disease = np.repeat(np.arange(len(diseases)), np.count_nonzero(present))
    cells = {
        "measure": named(np.zeros_like(disease), [name]),
        "disease": named(disease, diseases),
        "year": year + basis.years.start if basis.dated else pa.nulls(len(year), pa.int32()),
        "sex": named(sex, SEXES),
        "age_band": named(band, basis.labels),
        "numerator": numerator[present > 0].T.ravel(),
        "denominator": denominator[present > 0].T.ravel(),
    }
    ctx.write("work.burden_cells", cells)


def _write_standardised(ctx: Context, basis: Basis, measure: Measure, bands: Array) -> None:
    chosen = slice(-1, None) if measure.name == "multimorbidity" else slice(None)
    unit = 365.25 if measure.name == "incidence" else 1

    def by_sex(cells: Array) -> Array:
        cells = np.moveaxis((cells * measure.present[..., None])[:, :, bands, chosen], 2, -1)
        return np.stack([cells[0], cells[1], cells.sum(axis=0)])

    cases = by_sex(measure.numerator)
    value, lower, upper = standardise(cases, by_sex(measure.denominator) / unit, basis.weights[bands])
    sex, year, disease = known = np.nonzero(~np.isnan(value))
    rows = {
        "disease": named(disease, measure.diseases[chosen]),
        "measure": named(np.zeros_like(sex), [measure.name]),
        "year": year + basis.years.start,
        "sex": named(sex, ["F", "M", "all"]),
        "cases": cases.sum(axis=-1)[known],
    }
    ctx.write("burden.standardised", rows | {"value": value[known], "lower": lower[known], "upper": upper[known]})
    if measure.name == "incidence" and not len(sex):
        ctx.note(
            "burden",
            "No rate is standardised, since no year has persons in every age band. Choose fewer or wider age_bands, "
            "or set first_year and last_year.",
        )


def _write_combinations(ctx: Context[Burden], cases: Array, names: list[str], year: int, everyone: float) -> None:
    a, b, c = np.nonzero(cases)
    for size, own in ((2, b == c), (3, b < c)):
        held = np.column_stack([a, b, c])[own][np.argsort(-cases[a, b, c][own], kind="stable")]
        rows = [
            {"combination": " + ".join(names[key] for key in keys[:size]), "cases": cases[tuple(keys)]}
            | {"year": year, "conditions": size, "persons": everyone, "share": cases[tuple(keys)] / everyone}
            for keys in held[: ctx.settings.combinations]
        ]
        ctx.write("burden.combinations", rows)


def _write_basis(ctx: Context[Burden], basis: Basis, bands: Array) -> None:
    standard, ages = ctx.settings.standard, None
    if len(bands):
        top = "and over" if bands[-1] + 1 == len(basis.bands) else f"to {basis.bands[bands[-1] + 1] - 1}"
        ages = f"{basis.bands[bands[0]]} {top}"
    row = {
        "denominator": "none" if basis.reason else "persons" if basis.persons is None else "counts",
        "reason": basis.reason,
        "standard": f"the population in {standard.name}" if isinstance(standard, Path) else STANDARDS[standard],
        "standardised_ages": ages,
    }
    ctx.write("burden.basis", [row])


@step("burden.limits", reads="work.burden_measures work.burden_all_years", writes="work.burden_limits")
def limits(ctx: Context) -> None:
    [counts] = ctx.arrays(
        """SELECT numerator FROM work.burden_measures WHERE measure = 'incidence'
           UNION SELECT numerator FROM work.burden_all_years"""
    ).values()
    ctx.write(
        "work.burden_limits", dict(zip(("numerator", "fewest", "most"), (counts, *poisson_limits(counts)), strict=True))
    )
