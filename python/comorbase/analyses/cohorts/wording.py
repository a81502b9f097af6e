"""A cohort's rules in words, for attrition tables and column comments."""

from comorbase.analyses.codes.members import describe_spec
from comorbase.analyses.cohorts.settings import Cohort, Endpoint, Entry, Event, Record, Rule

_SIGNS = {"at_least": ">=", "above": ">", "at_most": "<=", "below": "<"}


def _record(record: Record) -> str:
    if record.diagnosis is not None:
        return f"{record.role or ''} diagnosis {describe_spec(record.diagnosis)}".lstrip()
    if record.procedure is not None:
        return f"procedure {describe_spec(record.procedure)}"
    if record.drug is not None:
        return f"drug {describe_spec(record.drug)}"
    if record.drug_name:
        return f"drug named {' or '.join(record.drug_name)}"
    if record.lab:
        limits = " and ".join(f"{_SIGNS[key]} {value:g}" for key, value in record.thresholds.items())
        return " ".join(filter(None, ["result of", " or ".join(record.lab), limits, record.unit]))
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


def entry(event: Entry, calendar: str) -> str:
    if event.date:
        return f"Entry on {event.date}"
    if isinstance(event.occurrence, int):
        return f"Occurrence {event.occurrence} of {describe_event(event)}"
    which = "One" if calendar == "none" and event.occurrence != "every" else event.occurrence.capitalize()
    return f"{which} {describe_event(event)}"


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
