"""Mistakes in [cohorts.*] that no single key shows: names that clash, and what the calendar cannot give."""

import re
from collections.abc import Iterable, Iterator

from comorbase.analyses.cohorts.names import place, public
from comorbase.analyses.cohorts.settings import Cohort, Event
from comorbase.errors import UserError
from comorbase.modeling.catalog import catalog
from comorbase.study import Study

DATED = ("shared", "shifted")
_NAME = re.compile(r"[^\W_]+(?:[_ -][^\W_]+)*")


def check_names(study: Study) -> None:
    """Cohorts name views, and outcomes and covariates name columns. SQL ignores the case of both."""
    _check(study, "[cohorts]", study.cohorts)
    taken = set(catalog())
    for name, cohort in study.cohorts.items():
        _check(study, place(name, "outcomes"), cohort.outcomes)
        _check(study, place(name, "covariates"), cohort.covariates)
        parts = ["", "candidates", "analysis", *(["treatment"] if cohort.on_treatment else [])]
        for view in (public(name, part).lower() for part in parts):
            if view in taken:
                raise UserError(f"{study.path.name}: {place(name)} needs the name {view}, which is taken. Rename it.")
            taken.add(view)


def _check(study: Study, where: str, names: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if not _NAME.fullmatch(name):
            raise UserError(
                f'{study.path.name}: {where} has the name "{name}". Use words of letters and digits, joined by one '
                "underscore, hyphen or space."
            )
        if seen.setdefault(name.lower(), name) != name:
            raise UserError(f'{study.path.name}: {where} has both "{seen[name.lower()]}" and "{name}". Rename one.')


def check_calendar(study: Study, calendar: str) -> None:
    problems = [
        f"{study.path.name}: {place(name, key, cohort.covariates)} {problem}"
        for name, cohort in study.cohorts.items()
        for key, problem in _beyond_calendar(cohort, calendar)
    ]
    if problems:
        raise UserError("\n".join(problems))


def outside_stays(event: Event) -> bool:
    """Whether some of the event's records have a date only, and no stay."""
    return any({"drug", "drug_name", "lab", "date", "table"} & set(part.kinds) for part in (event, *event.records))


def _beyond_calendar(cohort: Cohort, calendar: str) -> Iterator[tuple[str, str]]:
    but = f'but the source\'s calendar is "{calendar}".'
    for key in ("index_start", "index_end", "follow_up_end"):
        if calendar != "shared" and getattr(cohort, key):
            yield key, f"is a calendar date, {but} Remove it."
    for key in ("prior_coverage_days", "merge_transfers", "censor", "dated_by"):
        if calendar not in DATED and getattr(cohort, key) not in (0, [], "discharge"):
            yield key, f"needs dates, {but} Remove it."
    if calendar not in DATED and outside_stays(cohort.entry):
        yield "entry", f"needs dates, {but} Enter on a diagnosis, procedure or stay."
    elif calendar != "shared" and cohort.entry.date:
        yield "entry", f'is a calendar date, {but} Give each person\'s date in a file: entry = {{ table = "FILE" }}.'
    for key, rule in cohort.rules.items():
        if calendar not in DATED and (rule.by_day or rule.count == "days"):
            advice = "Use start_stay and end_stay." if calendar == "order" else "Remove the window."
            yield key, f"counts days, {but} {advice}"
        elif calendar == "order" and outside_stays(rule):
            yield key, f"names drugs or lab results, which only a date can place, {but} Remove it."
        elif rule.by_stay and (outside_stays(rule) or outside_stays(cohort.entry)):
            yield key, "counts stays, but drugs, lab results and dates belong to no stay. Use start_day and end_day."
        elif calendar == "none" and rule.by_stay and rule.window != (0, 1):
            yield key, f"needs the order of stays, {but} For the index stay, use start_stay = 0; for all, no window."
