"""When a registry's records begin, and whether it holds patients alone."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import model, ref

NEARLY_ALL = 0.99
ENOUGH_STAYS = 1000
"""With fewer, the first record says little of when the registry began."""
FEWEST_UNSEEN, SHARE_UNSEEN = 50, 0.05

NOT_YET_PATIENTS = (
    "The data look like patients alone, so those who enter before their first stay are known to live until it, and to "
    "fall ill. Add include = [{ stay = true }] to the cohort, or give the persons who have no stay too."
)


def first_stays() -> ir.Table:
    """The first and last day of each person's first stay."""
    days = {"seen_from": _.start_date.coalesce(_.end_date).min(), "seen_by": _.end_date.min()}
    return ref("store.stays").group_by("person_key").aggregate(**days).alias("first_stays")


@model(
    "work.extent",
    stored=True,
    columns={
        "records_begin": "The first record's day, where the study gives no data_start. Coverage before it shows "
        "nothing of a person's history.",
        "patients_alone": "Whether nearly every covered person has a stay.",
    },
)
def extent() -> ir.Table:
    """One row: what the records say of the registry as a whole."""
    stays, covered = ref("store.stays"), ref("store.coverage")
    events = (ref(f"store.{table}").aggregate(day=_.date.min()) for table in ("procedures", "labs", "drugs"))
    days = ibis.union(stays.aggregate(day=_.start_date.coalesce(_.end_date).min()), *events).alias("first_days")
    seen = covered.aggregate(seen=covered.count(where=covered.person_key.isin(stays.person_key)), periods=_.count())
    t = ref("store.source").cross_join(days.aggregate(day=_.day.min()).alias("first_day"))
    t = t.cross_join(seen.alias("with_a_stay")).cross_join(stays.aggregate(stays=_.count()).alias("all_stays"))
    inferred = (t.calendar == "shared") & t.data_start.isnull() & (t.stays >= ENOUGH_STAYS)
    return t.select(
        records_begin=inferred.ifelse(t.day, None), patients_alone=(t.seen > 0) & (t.seen >= NEARLY_ALL * t.periods)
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
