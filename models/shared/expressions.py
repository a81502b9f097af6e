"""Dates, ages, attrition and random draws that mean the same on DuckDB and on Spark."""

from itertools import pairwise

import ibis
import ibis.expr.types as ir

STAYS_PER_PERSON = 2**22
"""A stay's key is its person's key times this, plus its sequence or its day. So no sort of all stays is needed."""

AGE_BANDS = (0, 18, 45, 65, 75, 85)


def add_days(date: ir.DateValue, days: int | ir.IntegerValue) -> ir.DateValue:
    """The date so many days later, or earlier if negative."""
    interval = ibis.interval(days=days) if isinstance(days, int) else days.cast("int32").as_interval("D")
    return (date.cast("timestamp") + interval).cast("date")


def add_months(date: ir.DateValue, months: int | ir.IntegerValue) -> ir.DateValue:
    """The same day so many months later, or the month's last day where it has no such day."""
    interval = ibis.interval(months=months) if isinstance(months, int) else months.cast("int32").as_interval("M")
    return (date.cast("timestamp") + interval).cast("date")


def days_between(start: ir.DateValue, end: ir.DateValue) -> ir.IntegerValue:
    """Days from start to end."""
    return end.delta(start, unit="day")


def age_in_years(birth: ir.DateValue, on: ir.DateValue) -> ir.IntegerValue:
    """Completed years. Someone born on 29 February has their birthday on 1 March in other years."""
    before_birthday = on.month() * 100 + on.day() < birth.month() * 100 + birth.day()
    return on.year() - birth.year() - before_birthday.cast("int32")


def age_band(age: ir.IntegerValue, width: int | ir.IntegerValue | None = None) -> ir.StringValue:
    """The name of the age's band, such as 65-74: of AGE_BANDS, or of so many years. Null for an unknown age."""
    if width is not None:
        low = age - age % width
        return low.cast("string") + "-" + (low + width - 1).cast("string")
    bands = [(age < end, f"{start}-{end - 1}") for start, end in pairwise(AGE_BANDS)]
    return ibis.cases(*bands, (age.notnull(), f"{AGE_BANDS[-1]}+"))


def persons_left(rules: ir.Table, persons: ir.Table, *keys: str, dtype: str = "int64") -> ir.Table:
    """Attrition: each `step` and `rule`, with the persons whose `rules_met` reaches it, by these keys of both."""
    stopped = persons.group_by(*keys, "rules_met").aggregate(stopped=persons.count()).alias("last_rules_met")
    rows = rules.left_join(stopped, [*keys, stopped.rules_met >= rules.step]).select(*keys, "step", "rule", "stopped")
    return rows.group_by(*keys, "step", "rule").aggregate(persons=rows.stopped.sum().fill_null(0).cast(dtype))


def draw(seed: int | ir.Value, person_id: ir.StringValue, purpose: str = "") -> ir.StringValue:
    """A uniform random draw for a person, as the hexadecimal md5 of "<seed>:<purpose>:<id>".

    Sort by it, or compare it with draw_limit.
    """
    seed_text = ibis.literal(str(seed)) if isinstance(seed, int) else seed.cast("string")
    return (seed_text + f":{purpose}:" + person_id).hexdigest("md5")


def draw_limit(share: float) -> str:
    """The text below which this share of draws falls."""
    return "g" if share >= 1 else f"{round(share * 16**8):08x}"
