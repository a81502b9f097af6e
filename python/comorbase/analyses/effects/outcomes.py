"""One outcome of one comparison: its ratios, overall, by period and by stratum, and its risks."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc

from comorbase.analyses.effects import verdicts
from comorbase.analyses.effects.design import Design
from comorbase.disclosure.curves import DAYS as EXPORTED_DAYS
from comorbase.udf import cox, propensity
from comorbase.udf.risk_difference import risks
from comorbase.udf.survival import EVENT
from comorbase.udf.two_arms import Model, tally
from comorbase.udf.wald import Z_95

Row = dict[str, Any]
_RATIO = ("hazard_ratio", "lower", "upper", "p_value")
_ARMS = ("exposed", "comparator")
_POINTS = 100


class Times(NamedTuple):
    """For each entry of the baseline. Days are negative for one that is not at risk."""

    days: np.ndarray
    status: np.ndarray


class _AtRisk(NamedTuple):
    model: Model
    days: np.ndarray
    event: np.ndarray
    person: np.ndarray


def _at_risk(design: Design, model: str, times: Times) -> _AtRisk:
    days, own = times.days[design.rows], design.models[model]
    rows = np.flatnonzero((days >= 0) if own.weights is None else (days >= 0) & (own.weights > 0))
    return _AtRisk(own.take(rows), days[rows], times.status[design.rows][rows] == EVENT, design.person[rows])


def _without_events(events: Row) -> str:
    if not events["events_exposed"]:
        return verdicts.NO_EXPOSED_EVENTS if events["events_comparator"] else verdicts.NO_EVENTS
    return "" if events["events_comparator"] else verdicts.NO_COMPARATOR_EVENTS


def _judged(fitted: Row, keys: Sequence[str] = _RATIO) -> Row:
    estimate = {key: fitted[key] for key in keys} if fitted["status"] == cox.ESTIMATED else {}
    return estimate | {"verdict": verdicts.OF_FIT[fitted["status"]]}


def ratio(design: Design, model: str, times: Times, check: bool = True) -> Row:
    own, days, event, person = _at_risk(design, model, times)
    exposed = own.x[:, 0] > 0
    counts = tally("entries", "persons", exposed, person) | tally("events", "cases", exposed[event], person[event])
    nobody = verdicts.NOBODY_AT_RISK * int(exposed.all() or not exposed.any())
    if verdict := design.verdict or nobody or _without_events(counts):
        return counts | {"verdict": verdict}
    row = counts | _judged(own.ratio(days, event, check), [*_RATIO, *["proportional_p"] * check])
    if row.get("proportional_p", 1) < cox.NOT_PROPORTIONAL_BELOW:
        row["verdict"] = verdicts.NOT_PROPORTIONAL
    return row


def periods(design: Design, model: str, times: Times) -> Iterator[Row]:
    own, days, event, person = _at_risk(design, model, times)
    # Where most events come on one side of every round number, the median parts them.
    cuts = cox.period_cuts(days[event]) or [int(np.median(days[event]))]
    for number, fitted in enumerate(own.by_period(days, event, cuts)):
        within = event & (np.searchsorted(cuts, days) == number)
        events = tally("events", "cases", own.x[within, 0] > 0, person[within])
        span = {"first_day": [-1, *cuts][number] + 1, "last_day": [*cuts, None][number]}
        yield span | events | ({"verdict": verdict} if (verdict := _without_events(events)) else _judged(fitted))


def strata(levels: Mapping[str, Design], times: Times) -> list[Row]:
    """The adjusted ratio in each level of one variable, with Cochran's test that they are the same."""
    rows = [{"level": level} | ratio(design, "adjusted", times, check=False) for level, design in levels.items()]
    estimated = [row for row in rows if "hazard_ratio" in row]
    if len(estimated) < 2:
        return rows
    log_ratio, lower = (np.log([row[key] for row in estimated]) for key in ("hazard_ratio", "lower"))
    precision = (Z_95 / (log_ratio - lower)) ** 2
    spread = precision @ (log_ratio - np.average(log_ratio, weights=precision)) ** 2
    return [row | {"heterogeneity_p": chdtrc(len(estimated) - 1, spread)} for row in rows]


def _persons(person: np.ndarray, times: Times, counted: np.ndarray, at: np.ndarray) -> Row:
    """The persons behind the entries at risk on these days, and behind the events so far."""
    never, event = np.iinfo(np.int64).max, counted & (times.status == EVENT)
    last, first = np.full(person.max() + 1, -1), np.full(person.max() + 1, never)
    np.maximum.at(last, person[counted], times.days[counted])
    np.minimum.at(first, person[event], times.days[event])
    last, first = np.sort(last[last >= 0]), np.sort(first[first < never])
    return {"persons_at_risk": last.size - last.searchsorted(at), "event_persons": first.searchsorted(at, "right")}


def incidence(design: Design, times: Times, report_days: Sequence[int]) -> tuple[Row, list[Row]]:
    """The columns of effects.risks, and those of effects.curves for each model and arm."""
    followed = times.days >= 0
    last = min(int(times.days[arm].max(initial=0)) for arm in (design.exposed, ~design.exposed))
    at = np.unique(np.r_[np.linspace(0, last, _POINTS + 1).round(), report_days, EXPORTED_DAYS]).astype(np.int64)
    weights = {model: np.where(followed, weight, 0) for model, weight in design.weights.items()}
    if design.models["crude"].strata is not None:  # the comparators who are left stand for all of their set
        shares = propensity.matched_weights(design.exposed, np.where(followed, design.sets, 0) - 1)
        weights = {model: weight * shares / design.weights["crude"] for model, weight in weights.items()}
    clusters = {"crude": design.person, "adjusted": design.clusters}
    found = {model: risks(*times, design.exposed, weights[model], clusters[model], at) for model in weights}

    curves = []
    for model, columns in found.items():
        for arm, inside in zip(_ARMS, (design.exposed, ~design.exposed), strict=True):
            behind = _persons(design.person, times, inside & (weights[model] > 0), columns["days"])
            columns[f"persons_{arm}"], columns[f"cases_{arm}"] = behind.values()
            own = behind | {key: columns[f"{key}_{arm}"] for key in ("at_risk", "lower", "upper")}
            own |= {"incidence": columns[f"risk_{arm}"], "events": np.diff(columns[f"events_{arm}"], prepend=0)}
            curves.append({"model": model, "arm": arm, "days": columns["days"]} | own)
    shown = np.isin(found["adjusted"]["days"], report_days)
    return {key: values[shown] for key, values in found["adjusted"].items()}, curves
