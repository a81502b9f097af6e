"""Adjust each comparison, judge whether that worked, and estimate."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special

from comorbase.analyses.effects import design as designs
from comorbase.analyses.effects import outcomes, scan, variables, verdicts
from comorbase.analyses.effects.design import Design
from comorbase.analyses.effects.discharge import DischargeCodes
from comorbase.analyses.effects.plan import with_cohort_keys
from comorbase.analyses.effects.settings import COUNTS, DEMOGRAPHICS, Effect
from comorbase.analyses.effects.variables import Baseline
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.models.shared.expressions import AGE_BANDS
from comorbase.udf import propensity
from comorbase.udf.survival import CENSORED, COMPETING, EVENT
from comorbase.udf.two_arms import tally

_MODELS = ("crude", "adjusted")
_BANDS = 20


@step(
    "effects.estimate",
    reads=[
        "store.source store.persons store.coverage work.extent core.persons codes.categories effects.outcomes",
        *(
            f"work.effect_{part}"
            for part in ["entries", "attrition", "obstacles", "unfollowed", "follow_up", "defining"]
        ),
        *(f"work.effect_{part}" for part in ["covariates", "categories", "firsts", "stays", "drugs"]),
    ],
    writes=[
        "work.effect_weights effects.summary effects.attrition effects.balance effects.overlap",
        "effects.estimates effects.periods effects.strata effects.risks effects.curves effects.scan",
    ],
    keys="exposed comparator design ratio adjust scan scan_min_events study.seed",
    adapt=with_cohort_keys,
)
def estimate(ctx: Context[dict[str, Effect]]) -> None:
    ctx.write("effects.attrition", "FROM work.effect_attrition")
    for done, (name, effect) in enumerate(ctx.settings.items()):
        ctx.progress(done, len(ctx.settings), name)
        named = {"effect": name, "exposed": effect.exposed, "comparator": effect.comparator, "method": effect.design}
        summary = _estimate(ctx, name, effect) | named
        if summary["verdict"] != verdicts.ESTIMATED:
            ctx.note("effects", f"{name} has no estimates. {verdicts.sentence(summary['verdict'])}")
            summary["scan_verdict"] = summary["verdict"] if effect.scan else None
        ctx.write("effects.summary", [summary])


def _estimate(ctx: Context, name: str, effect: Effect) -> dict[str, Any]:
    cohort = ctx.study.cohorts[effect.exposed]
    query = "SELECT arm = 'exposed' AS exposed, person_key FROM work.effect_entries WHERE effect = ?"
    exposed, person = ctx.arrays(query, [name]).values()
    obstacles = [
        verdict for (verdict,) in ctx.rows("SELECT verdict FROM work.effect_obstacles WHERE effect = ?", [name])
    ]
    if verdict := next(iter(obstacles), "") or designs.too_few(exposed):
        keys = ctx.frame("SELECT entry_key, set_id FROM work.effect_entries WHERE effect = ?", [name])
        ctx.write("work.effect_weights", keys)
        for outcome in cohort.outcomes:
            _without_estimates(ctx, name, outcome, verdict)
        return tally("entries", "persons", exposed, person) | {"verdict": verdict}

    base = variables.load(ctx, name, effect, cohort)
    design = designs.build(base, effect, ctx.study.seed)
    if design.verdict == verdicts.NO_OVERLAP and effect.design == "sampling" and effect.adjust is None:
        # In an extract of a few codes, the index diagnosis is nearly all that is on record.
        without = replace(base, adjust=[key for key in base.adjust if key not in COUNTS[:2]])
        if not (other := designs.build(without, effect, ctx.study.seed)).verdict:
            base, design = without, other
            ctx.note("effects", f"{name}: so little else is on record that how ill persons are cannot be adjusted for.")
    _write_adjustment(ctx, name, effect, base, design)
    unfollowed = dict(ctx.rows("SELECT outcome, verdict FROM work.effect_unfollowed WHERE effect = ?", [name]))
    doubt = DischargeCodes(ctx, name, effect, base)
    for outcome in (outcome for outcome in cohort.outcomes if outcome not in unfollowed and not design.verdict):
        if doubt.decide(design, _times(ctx, {"effect": name, "outcome": outcome}, base)):
            unfollowed[outcome] = verdicts.AT_DISCHARGE
    levels = _strata(base, effect, ctx.study.seed) if cohort.outcomes and not design.verdict else {}
    for outcome in cohort.outcomes:
        if outcome in unfollowed:
            _without_estimates(ctx, name, outcome, unfollowed[outcome])
        else:
            _write_outcome(ctx, {"effect": name, "outcome": outcome}, base, design, levels, cohort.report_days)

    counted = design.weights["adjusted"] > 0
    summary: dict[str, Any] = {"overlap": design.overlap}
    summary |= tally("entries", "persons", base.exposed[counted], base.person[counted])
    summary |= {"adjusted_for": ", ".join(base.adjust) or "nothing", "verdict": design.verdict or verdicts.ESTIMATED}
    if effect.scan and None in unfollowed:
        summary["scan_verdict"] = unfollowed[None]
    elif effect.scan and not design.verdict:
        summary |= scan.write(ctx, name, base, design, doubt, effect.scan_min_events)
    return summary


def _without_estimates(ctx: Context, name: str, outcome: str, verdict: str) -> None:
    ctx.write(
        "effects.estimates", [{"effect": name, "outcome": outcome, "model": m, "verdict": verdict} for m in _MODELS]
    )


def _strata(base: Baseline, effect: Effect, seed: int) -> dict[str, dict[str, Design]]:
    """A design for each sex and age group that has enough entries."""
    age = base.age[base.exposed][np.cumsum(base.exposed) - 1] if effect.design == "sampling" else base.age
    ends = [*AGE_BANDS[1:], np.inf]
    labels = [f"{low}-{end - 1}" if end < np.inf else f"{low}+" for low, end in zip(AGE_BANDS, ends, strict=True)]
    levels = {
        "sex": {"F": base.female == 1, "M": base.female == 0},
        "age": {label: (age >= low) & (age < end) for label, low, end in zip(labels, AGE_BANDS, ends, strict=True)},
    }
    return {
        variable: {
            level: designs.build(base, effect, seed, np.flatnonzero(inside))
            for level, inside in own.items()
            if not designs.too_few(base.exposed[inside])
        }
        for variable, own in levels.items()
    }


def _times(ctx: Context, key: dict[str, str], base: Baseline) -> outcomes.Times:
    status = f"CASE status WHEN 'event' THEN {EVENT} WHEN 'death' THEN {COMPETING} ELSE {CENSORED} END AS status"
    query = f"SELECT entry_key, days, {status} FROM effects.outcomes WHERE effect = $effect AND outcome = $outcome"
    rows = ctx.arrays(query, key)
    times = outcomes.Times(np.full(base.exposed.size, -1), np.full(base.exposed.size, CENSORED))
    times.days[rows["entry_key"] - base.first_key] = rows["days"]
    times.status[rows["entry_key"] - base.first_key] = rows["status"]
    return times


def _write_outcome(
    ctx: Context,
    key: dict[str, str],
    base: Baseline,
    design: Design,
    levels: dict[str, dict[str, Design]],
    report_days: list[int],
) -> None:
    times = _times(ctx, key, base)
    for model in _MODELS:
        row = outcomes.ratio(design, model, times)
        ctx.write("effects.estimates", [key | {"model": model} | row])
        if row["verdict"] == verdicts.NOT_PROPORTIONAL:
            ctx.write(
                "effects.periods", [key | {"model": model} | one for one in outcomes.periods(design, model, times)]
            )
    if design.verdict or row["verdict"] == verdicts.NOBODY_AT_RISK:
        return
    for variable, own in levels.items():
        ctx.write("effects.strata", [key | {"variable": variable} | row for row in outcomes.strata(own, times)])
    risks, curves = outcomes.incidence(design, times, report_days)
    ctx.write("effects.risks", pd.DataFrame(key | risks))
    ctx.write("effects.curves", pd.concat(pd.DataFrame(key | curve) for curve in curves))


def _write_adjustment(ctx: Context, name: str, effect: Effect, base: Baseline, design: Design) -> None:
    """Each entry's weight, and what shows whether the weights did their job."""
    score, weight, exposed = special.expit(design.logit), design.weights["adjusted"], base.exposed
    sets = pd.Series(design.sets).where(design.sets > 0)
    keys = base.first_key + design.rows
    ctx.write("work.effect_weights", {"entry_key": keys, "set_id": sets, "propensity": score, "weight": weight})
    band = (np.minimum(score * _BANDS // 1, _BANDS - 1) + 0.5) / _BANDS
    for arm, inside in {"exposed": exposed, "comparator": ~exposed}.items():
        counts = pd.Series(base.person[inside]).groupby(band[inside]).agg(entries="size", persons="nunique")
        ctx.write("effects.overlap", counts.reset_index(names="score").assign(effect=name, arm=arm))
        if effect.design == "matching":
            [(last,)] = ctx.rows("SELECT max(step) FROM effects.attrition WHERE effect = ? AND arm = ?", [name, arm])
            matched = base.person[inside & (weight > 0)]
            row = {"effect": name, "arm": arm, "step": last + 1, "rule": "Matched on the propensity score"}
            ctx.write("effects.attrition", [row | {"persons": np.unique(matched).size, "entries": matched.size}])
    ctx.write("effects.balance", _balance(base, design, effect).assign(effect=name))


def _balance(base: Baseline, design: Design, effect: Effect) -> pd.DataFrame:
    stages = dict(zip(("before", "after"), design.weights.values(), strict=True))
    parts = [(base.flagged, base.flags, None)]
    for variable in base.variables:
        known = ~np.isnan(variable.values)
        kind = "share" if np.isin(variable.values[known], (0, 1)).all() else "measure"
        label = pd.DataFrame({"kind": [kind], "name": variable.name, "variable": variable.label})
        parts.append((label, sparse.csr_array(np.nan_to_num(variable.values)[:, None]), known))
    held = [*base.adjust, *DEMOGRAPHICS] if effect.design == "sampling" else base.adjust
    found = []
    for labels, values, known in parts:
        weights = [weight if known is None else weight * known for weight in stages.values()]
        for stage, weight, balance in zip(
            stages, weights, propensity.balance(base.exposed, values, weights), strict=True
        ):
            rows = labels.assign(stage=stage, adjusted_for=labels["name"].isin(held)).drop(columns="name")
            rows[["exposed", "comparator", "standardised_difference", "sd"]] = np.column_stack(balance)
            for arm, inside in {"exposed": base.exposed, "comparator": ~base.exposed}.items():
                having = None if (rows.kind == "measure").any() else values
                rows[f"persons_{arm}"] = _persons(base.person, inside & (weight > 0), having)
            found.append(rows)
    return pd.concat(found)


def _persons(person: np.ndarray, counted: np.ndarray, having: sparse.csr_array | None) -> Any:
    """How many persons are behind the entries that count, or behind those of them that have each column."""
    if having is None:
        return np.count_nonzero(np.bincount(person[counted]))
    rows = np.flatnonzero(counted)
    entries = sparse.csr_array((np.ones(rows.size), (person[rows], rows)), shape=(person.max() + 1, person.size))
    return np.bincount((entries @ having).indices, minlength=having.shape[1])
