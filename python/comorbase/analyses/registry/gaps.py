"""Stop where persons count as covered in months for which nothing was delivered. They would dilute every rate."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from statistics import median

from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.errors import UserError

STEADY_MONTHS, STEADY_SHARE = 12, 0.25
"""Records are expected in a month if so many beside it each have this share of their median."""
STRAY_SHARE = 0.02
FEWEST_USUAL, FEWEST_MISSING = 10, 50


def _number(day: date) -> int:
    return day.year * 12 + day.month - 1


def _first_day(month: int) -> date:
    return date(month // 12, month % 12 + 1, 1)


def empty_months(records: Mapping[int, int], months: range, step: int = 1) -> Iterator[tuple[range, float]]:
    """Each run of these months with next to no records after a steady year, and that year's usual month.

    With a step of -1, the year comes after the run. The month between them may be partly filled.
    """
    ordered, reached = months[::step], 0
    for place, month in enumerate(ordered):
        year = [records.get(month - step * back, 0) for back in range(2, STEADY_MONTHS + 2)]
        usual = median(year)
        if place < reached or usual < FEWEST_USUAL or min(year) < STEADY_SHARE * usual:
            continue
        filled = [records.get(later, 0) > STRAY_SHARE * usual for later in ordered[place:]]
        if (length := [*filled, True].index(True)) * usual >= FEWEST_MISSING:
            reached = place + length
            yield ordered[place:reached][::step], usual


def _span(gap: range) -> str:
    return f"from {_first_day(gap.start)} to {_first_day(gap.stop) - timedelta(1)}"


def _stop_if_covered(ctx: Context, what: str, gap: range, usual: float, remedy: str) -> None:
    days = [_first_day(month) + timedelta(14) for month in (gap.start, gap.start - 2)]
    query = "SELECT count(*) FROM store.coverage WHERE ? BETWEEN observed_from AND observed_to"
    during, before = (ctx.rows(query, [day])[0][0] for day in days)
    if 2 * during > before:
        raise UserError(
            f"The source has next to no {what} {_span(gap)}, against about {usual:,.0f} a month before. {during:,} "
            f"persons count as covered then, so rates would be too low.\nAdd the files of those months, or {remedy}. "
            "If there truly were none, write check_gaps = false under [source]."
        )


@step(
    "ingest.check_gaps",
    reads="work.register_months work.registers store.source store.coverage",
    keys="study.source.check_gaps",
)
def check_gaps(ctx: Context) -> None:
    [(calendar, data_start, data_end)] = ctx.rows("SELECT calendar, data_start, data_end FROM store.source")
    [(since, until)] = ctx.rows("SELECT min(observed_from), max(observed_to) FROM store.coverage")
    if calendar != "shared" or until is None:
        return
    registers: dict[str, dict[int, int]] = {}
    query = "SELECT register, month, records FROM work.register_months WHERE month IS NOT NULL AND register <> 'deaths'"
    for register, month, records in ctx.rows(f"{query} ORDER BY ALL"):
        registers.setdefault(register, {})[_number(month)] = records
    everything = sum(map(Counter, registers.values()), Counter[int]())
    if data_end and sum(records for month, records in everything.items() if month > _number(data_end)) > FEWEST_MISSING:
        ctx.note("coverage", f"Records after data_end, {data_end}, are outside coverage. Move it if they are complete.")
    if not ctx.study.source.check_gaps:
        return
    covered = range(_number(since - timedelta(1)) + 1, _number(until + timedelta(1)))
    # A register that ends before the others bounds what is computed from it, so it needs no stop.
    [(begins, ends)] = ctx.rows("SELECT max(begins), max(ends) FROM work.registers WHERE register = 'diagnoses'")
    for register, records in registers.items():
        for gap, usual in empty_months(records, covered):
            if gap.stop < covered.stop:
                _stop_if_covered(ctx, register, gap, usual, "leave them out of a table of coverage")
    for gap, usual in () if ends else empty_months(everything, covered):
        if gap.stop == covered.stop:
            _stop_if_covered(ctx, "records", gap, usual, "set data_end to the last day that is complete")
    # An extract of new cases alone rightly has nothing in its first years.
    for gap, _ in empty_months(everything, covered, -1) if data_start and not begins else ():
        if gap.start == covered.start:
            advice = "Unless there truly were none, move data_start, or old cases will count as new."
            ctx.note("coverage", f"The first years of coverage have no records, {_span(gap)}. {advice}")
