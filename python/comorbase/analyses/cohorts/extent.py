"""What the data can tell of a cohort: in which period each register runs, and for how long follow-up is complete."""

from collections.abc import Collection, Iterable
from datetime import date, timedelta
from typing import NamedTuple

import ibis.expr.types as ir

from comorbase.analyses.cohorts.settings import Cohort, Event
from comorbase.engine.context import Context
from comorbase.models.shared.coverage import COVERED_BY_LATER_RECORDS, between_records
from comorbase.models.shared.extent import NOT_YET_PATIENTS, not_yet_patients

READS = (
    "store.stays store.diagnoses store.procedures store.labs store.drugs work.coverage_end work.extent work.registers"
)
"""What a step that uses this module reads."""
_REGISTERS = {
    "diagnosis": "diagnoses",
    "procedure": "procedures",
    "drug": "drugs",
    "drug_name": "drugs",
    "lab": "labs",
    "stay": "stays",
    "readmission": "stays",
    "death": "deaths",
}


class Span(NamedTuple):
    """The days that some registers allow. An end that none of them limits is None."""

    first: date | None = None
    last: date | None = None
    short: tuple[tuple[str, str], ...] = ()
    """The registers that limit it, each with its period in words."""

    @property
    def names(self) -> str:
        return " and ".join(name for name, _ in self.short)

    @property
    def why(self) -> str:
        periods = ", and ".join(f"{name} {period}" for name, period in self.short)
        return f"the source has {periods}"

    @property
    def remedy(self) -> str:
        names = ", ".join(f'"{name}"' for name, _ in self.short)
        return f"If nothing is missing, as with a new drug, add complete_registers = [{names}]."


def registers(*events: Event) -> set[str]:
    """The registers in which these events are looked for."""
    kinds = {kind for event in events for part in (event, *event.records) for kind in part.kinds}
    return {_REGISTERS[kind] for kind in kinds & _REGISTERS.keys()}


def span(ctx: Context, needs: Iterable[tuple[Collection[str], int]], complete: Collection[str] = ()) -> Span:
    """Each need is some registers, and for how many days they must have run."""
    needs, firsts, lasts, short = list(needs), [], [], []
    query = "SELECT register, begins, ends FROM work.registers WHERE coalesce(begins, ends) NOT NULL ORDER BY register"
    for name, begins, ends in ctx.rows(query):
        if name not in complete and (days := [days for wanted, days in needs if name in wanted]):
            firsts += [begins + timedelta(max(days))] if begins else []
            lasts += [ends] if ends else []
            period = [f"from {begins}"] * bool(begins) + [f"until {ends}"] * bool(ends)
            short.append((name, f"only {' '.join(period)}"))
    return Span(max(firsts, default=None), min(lasts, default=None), tuple(short))


def entry_span(ctx: Context, cohort: Cohort) -> Span:
    """The index dates on which the entry and the rules can be judged."""
    before = cohort.prior_coverage_days
    needs = [(registers(cohort.entry) | ({"diagnoses"} if before else set()), before)]
    needs += [(registers(rule), max(before, -(rule.start_day or 0))) for rule in cohort.rules.values()]
    found = span(ctx, needs, cohort.complete_registers)
    return found._replace(last=found.last and found.last - timedelta(cohort.days_ahead))


def unknown_end(ctx: Context, death: bool = False) -> str | None:
    """Why the end of coverage is not known, for records or for deaths."""
    [(reason,)] = ctx.rows(f"SELECT {'deaths' if death else 'records'}_unknown FROM work.coverage_end")
    return reason


def chosen_by_later_records(ctx: Context, entries: ir.Table, entry: Event | None = None) -> str | None:
    """Why these entries can have no rates, if they are in the data only because of what happened to them later.

    Knowing the event that they entered on spares the search where it is a record itself.
    """
    entered_on = registers(entry) if entry else set()
    if entered_on and entered_on <= {"diagnoses", "procedures", "stays"}:
        return None
    # With no end of coverage, persons who have no record are never covered. So that may be the cause.
    unknown = unknown_end(ctx)
    if ctx.rows("SELECT 1 FROM work.extent WHERE patients_alone") and ctx.rows(not_yet_patients(entries)):
        return " ".join(filter(None, [unknown, NOT_YET_PATIENTS]))
    if unknown and not entered_on and ctx.rows(between_records(entries)):
        return f"{COVERED_BY_LATER_RECORDS} {unknown}"
    return None
