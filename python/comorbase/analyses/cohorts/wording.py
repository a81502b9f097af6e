"""A cohort's rules in words, for attrition tables and column comments."""

from collections.abc import Sequence

from comorbase.analyses.codes.members import describe_spec
from comorbase.analyses.cohorts.settings import Cohort, Endpoint, Entry, Event, Limits, Outcome, Record, Rule

_SIGNS = {"at_least": ">=", "above": ">", "at_most": "<=", "below": "<"}


def _limits(limits: Limits) -> str:
    if limits.at_least is not None and limits.at_least == limits.at_most:
        return f"{limits.at_least:g}"
    return " and ".join(f"{_SIGNS[key]} {value:g}" for key, value in limits.thresholds.items())


def _record(record: Record) -> str:
    values = (
        f"{column} {_limits(wanted) if isinstance(wanted, Limits) else ' or '.join(wanted)}"
        for column, wanted in record.where.items()
    )
    return _kind(record) + (f" ({', '.join(values)})" if record.where else "")


def _kind(record: Record) -> str:
    if record.diagnosis is not None:
        onset = {None: "", True: ", present on admission", False: ", not present on admission"}
        named = f"{record.role or ''} diagnosis {describe_spec(record.diagnosis)}".lstrip()
        return named + onset[record.present_on_admission]
    if record.procedure is not None:
        return f"procedure {describe_spec(record.procedure)}"
    if record.drug is not None:
        return f"drug {describe_spec(record.drug)}"
    if record.drug_name:
        return f"drug named {' or '.join(record.drug_name)}"
    if record.lab:
        return " ".join(filter(None, ["result of", " or ".join(record.lab), _limits(record), record.unit]))
    return f"{' or '.join(record.stay)} stay" if isinstance(record.stay, list) else "stay"


def describe_event(event: Event) -> str:
    parts = [_record(record) for record in event.records]
    if isinstance(event, Entry) and event.table:
        parts.append(f"date in {event.table.name}")
    if isinstance(event, Endpoint) and event.readmission:
        parts.append("admission" + (f" ({', '.join(event.readmission)})" if event.readmission is not True else ""))
    if isinstance(event, Endpoint) and event.death:
        parts.append("death")
    return " or ".join(parts)


def entry(cohort: Cohort, calendar: str) -> str:
    event = cohort.entry
    if event.date:
        return f"Entry on {event.date}"
    what = "episode of " * bool(cohort.on_treatment) + describe_event(event)
    what += ", dated by admission" * (cohort.dated_by == "admission")
    if isinstance(event.occurrence, int):
        return f"Occurrence {event.occurrence} of {what}"
    which = "One" if calendar == "none" and event.occurrence != "every" else event.occurrence.capitalize()
    return f"{which} {what}"


def _days(count: int) -> str:
    return f"{count:,} day{'s' * (count != 1)}"


def follow_up(cohort: Cohort, outcome: Outcome, further_ends: Sequence[str] = ()) -> dict[str, str]:
    """What is waited for, from when and until when."""
    start = "discharge" if outcome.readmission or cohort.from_discharge else "the index day"
    ends = ["death", "the end of coverage", *further_ends]
    if outcome.max_days:
        ends.append(f"day {outcome.max_days:,}")
    if cohort.follow_up_end:
        ends.append(f"the day before {cohort.follow_up_end}")
    if cohort.on_treatment:
        ends.append(f"{_days(cohort.on_treatment.gap_days)} after the supply ran out")
    ends += map(describe_event, cohort.censor)
    return {
        "definition": describe_event(outcome) + ", among those who had not had it" * outcome.first_ever,
        "starts": f"{_days(outcome.landmark_days)} after {start}" if outcome.landmark_days else start,
        "ends": f"{', '.join(ends[:-1])} or {ends[-1]}",
    }


def window(rule: Rule, calendar: str) -> str:
    if calendar == "none" and not rule.by_stay:
        return "at any time"
    unit, preposition = ("stay", "in") if rule.by_stay or calendar == "order" else ("day", "on")
    start, end = rule.window
    if start is None:
        named = {0: f"before the index {unit}", 1: f"{preposition} or before the index {unit}"}
        return named.get(end, f"up to {unit} {end - 1}")
    return f"{preposition} the index {unit}" if (start, end) == (0, 1) else f"from {unit} {start} to {unit} {end - 1}"


def counted(rule: Rule, calendar: str) -> str:
    return f"{rule.count.capitalize()} with {describe_event(rule)}, {window(rule, calendar)}."


def _rule(rule: Rule, calendar: str) -> str:
    times = f"{rule.min_count} or more {rule.count} of " if rule.min_count > 1 else ""
    return f"{times}{describe_event(rule)}, {window(rule, calendar)}"


def criteria(cohort: Cohort, calendar: str) -> dict[str, str]:
    """The words for each condition that cohort_rules.criteria can give, by the same keys."""
    words = {
        "covered": "Alive and covered on the index day",
        "index_start": f"Index date on or after {cohort.index_start}",
        "index_end": f"Index date before {cohort.index_end}",
        "min_age": f"Aged {cohort.min_age} or over",
        "max_age": f"Aged {cohort.max_age} or under",
        "sex": "Female" if cohort.sex == "F" else "Male",
        "prior_coverage_days": f"Covered for {cohort.prior_coverage_days} days before the index day",
        "discharged_alive": "Discharged alive",
    }
    for key, rule in cohort.rules.items():
        words[key] = rule.label or f"{'Without' if key.startswith('exclude') else 'With'} {_rule(rule, calendar)}"
    return words
