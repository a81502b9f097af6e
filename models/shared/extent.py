"""When a registry's records begin and end, and whether it holds patients alone."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import model, ref
from comorbase.models.shared.expressions import days_between

NEARLY_ALL = 0.99
ENOUGH_STAYS = 1000
"""With fewer, the first record says little of when the registry began."""
FEWEST_UNSEEN, SHARE_UNSEEN = 50, 0.05
RUNNING, STRAYS = 0.1, 0.01
"""A register runs from its first to its last month with this share of its usual records, if few lie outside them."""
BUSY, FEWEST_BUSY = 0.5, 10
"""A month is busy if some register has this share of its usual records in it, and so many."""
FEWEST_MONTHS, FEWEST_MISSING = 2, 30
"""A register is short if it misses so many busy months for each month that usually lies between its records, and would
usually have had so many records in them."""

NOT_YET_PATIENTS = (
    "The data look like patients alone, so those who enter before their first stay are known to live until it, and to "
    "fall ill. Add include = [{ stay = true }] to the cohort, or give the persons who have no stay too."
)


def first_stays() -> ir.Table:
    """The first and last day of each person's first stay."""
    days = {"seen_from": _.start_date.coalesce(_.end_date).min(), "seen_by": _.end_date.min()}
    return ref("store.stays").group_by("person_key").aggregate(**days).alias("first_stays")


@model(
    "work.register_months",
    stored=True,
    columns={
        "register": "stays, diagnoses, procedures, labs, drugs or deaths.",
        "month": "First day of a month in which the register has a record; null for those with no date.",
        "records": "Its records in the month.",
        "last_day": "Day of the last of them.",
    },
)
def register_months() -> ir.Table:
    """How many records each register has in each month."""
    dated = {name: (name, "date") for name in ("diagnoses", "procedures", "labs", "drugs")}
    dated |= {"stays": ("stays", "end_date"), "deaths": ("persons", "death_date")}
    days = ibis.union(
        *(
            ref(f"store.{table}").group_by(day=_[day]).aggregate(records=_.count()).mutate(register=ibis.literal(name))
            for name, (table, day) in dated.items()
        )
    ).alias("record_days")
    months = days.group_by("register", month=ibis.date(days.day.year(), days.day.month(), 1))
    return months.aggregate(records=_.records.sum().cast("int64"), last_day=_.day.max())


@model(
    "work.registers",
    stored=True,
    columns={
        "begins": "First day of its first month, if another register was running before; otherwise null.",
        "ends": "Day of its last record, if another register runs on; otherwise null.",
    },
)
def registers() -> ir.Table:
    """Whether each register begins later or ends sooner than another, within the years of a shared calendar's coverage.

    Stray records do not count. Deaths never begin late, since many files hold only those who were alive on some day.
    """
    every = ref("work.register_months")
    months = every.cross_join(ref("store.source")).filter(_.month.notnull(), _.calendar == "shared")
    months = months.select(*every.columns).mutate(usual=_.records.mean().over(group_by="register")).alias("months")
    running = months.records >= RUNNING * months.usual
    spans = months.group_by("register").aggregate(
        first=months.month.min(where=running),
        last=months.last_day.max(where=running),
        usual=months.usual.max(),
        running=months.count(where=running),
    )
    rows = months.select("register", "month", "records").join(spans, "register")
    spans = rows.group_by(*spans.columns).aggregate(
        early=rows.records.sum(where=rows.month < rows["first"]).fill_null(0) / rows.records.sum(),
        late=rows.records.sum(where=rows.month > rows["last"]).fill_null(0) / rows.records.sum(),
    )
    covered = ref("store.coverage").aggregate(since=_.observed_from.min(), until=_.observed_to.max()).alias("covered")
    busy = months.cross_join(covered).filter(_.records >= BUSY * _.usual, _.records >= FEWEST_BUSY)
    busy = busy.filter(_.last_day >= _.since, _.month <= _.until).select("month").distinct().alias("busy_months")
    rows = spans.alias("spans").cross_join(busy)
    t = rows.group_by(*spans.columns).aggregate(
        before=rows.count(where=rows.month < rows["first"]), after=rows.count(where=rows.month > rows["last"])
    )

    def lacks(missed: ir.IntegerValue, strays: ir.NumericValue) -> ir.BooleanValue:
        spacing = (days_between(t["first"], t["last"]) / (30.4 * t.running)).round()  # 12 where dates are only years
        return (
            (missed >= FEWEST_MONTHS * ibis.greatest(spacing, 1))
            & (missed * t.usual >= FEWEST_MISSING)
            & (strays < STRAYS)
        )

    t = t.select(
        "register",
        begins=(lacks(t.before, t.early) & (t.register != "deaths")).ifelse(t["first"], None),
        ends=lacks(t.after, t.late).ifelse(t["last"], None),
    )
    return every.select("register").distinct().left_join(t, "register").select(*t.columns)


@model(
    "work.extent",
    stored=True,
    columns={
        "first_record": "The first record's day, where the study gives no data_start. Coverage before it shows "
        "nothing of a person's history.",
        "records_begin": "That day, or the day on which the diagnoses begin if they begin later than another register.",
        "records_end": "The last diagnosis's day, if the diagnoses end sooner than another register.",
        "patients_alone": "Whether nearly every covered person has a stay.",
    },
)
def extent() -> ir.Table:
    """One row: what the records say of the registry as a whole."""
    stays, covered, short = ref("store.stays"), ref("store.coverage"), ref("work.registers")
    events = (ref(f"store.{table}").aggregate(day=_.date.min()) for table in ("procedures", "labs", "drugs"))
    days = ibis.union(stays.aggregate(day=_.start_date.coalesce(_.end_date).min()), *events).alias("first_days")
    seen = covered.aggregate(seen=covered.count(where=covered.person_key.isin(stays.person_key)), periods=_.count())
    short = short.aggregate(
        begins=short.begins.max(where=short.register == "diagnoses"),
        records_end=short.ends.min(where=short.register == "diagnoses"),
        registers=short.count(),
    ).filter(_.registers > 0)  # as every stored model, it is empty until what it reads is filled
    t = ref("store.source").cross_join(days.aggregate(day=_.day.min()).alias("first_day"))
    t = t.cross_join(seen.alias("with_a_stay")).cross_join(stays.aggregate(stays=_.count()).alias("all_stays"))
    t = t.cross_join(short.alias("short_registers"))
    first = ((t.calendar == "shared") & t.data_start.isnull() & (t.stays >= ENOUGH_STAYS)).ifelse(t.day, None)
    return t.select(
        first_record=first,
        records_begin=ibis.greatest(first, t.begins),
        records_end=t.records_end,
        patients_alone=(t.seen > 0) & (t.seen >= NEARLY_ALL * t.periods),
    )


def not_yet_patients(entries: ir.Table) -> ir.Table:
    """One row if many of the entries come before their person's first stay, and nearly all of these go on to one."""
    rows = entries.select("person_key", "index_date").left_join(first_stays(), "person_key")
    never = rows.seen_from.isnull()
    counts = rows.aggregate(
        entries=rows.count(),
        unseen=rows.count(where=never | (rows.seen_from > rows.index_date)),
        never=rows.count(where=never),
    )
    return counts.filter(
        _.unseen >= FEWEST_UNSEEN, _.unseen >= SHARE_UNSEEN * _.entries, _.never < (1 - NEARLY_ALL) * _.unseen
    )
