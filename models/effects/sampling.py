"""Risk-set sampling, in portable steps.

The persons of one sex and birth year stand in a ring, in an order drawn from their ids alone. An exposed entry takes
the next persons after its own who are eligible on its index day. Those who are not are stepped over, so nothing that
is dated later, and nobody who arrives later, changes who is taken.
"""

from collections.abc import Sequence

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import ref
from comorbase.models.cohorts.follow import members
from comorbase.models.shared.expressions import draw

CARRIED = ("person_key", "person_id", "index_date", "stay_key", "index_sequence", "sex", "age")


def ring(cohort: str, required: Sequence[ir.Table], seed: int) -> ir.Table:
    """The persons who share a stratum with an exposed one, and have each of the required events at some time."""
    sex = ibis.cases((_.sex == "F", 1), (_.sex == "M", 2), else_=0)
    persons = ref("store.persons").select("person_key", "person_id", stratum=_.birth_year.fill_null(0) * 3 + sex)
    persons = persons.alias("persons_by_stratum")
    strata = persons.filter(_.person_key.isin(members(cohort).person_key)).select("stratum").distinct()
    pool = persons.filter(_.stratum.isin(strata.stratum), *(_.person_key.isin(one.person_key) for one in required))
    pool = pool.select("person_key", "stratum", lot=draw(seed, pool.person_id, "comparators").substr(0, 12))
    place = ibis.row_number().over(group_by="stratum", order_by=["lot", "person_key"])
    return pool.select("person_key", stratum=_.stratum.cast("int32"), place=place.cast("int32"))


def sets(cohort: str, ring: ir.Table) -> ir.Table:
    """Each exposed entry, with its place in the ring, the ring's size, and the comparators that it has."""
    sizes = ring.group_by("stratum").aggregate(size=_.count())
    placed = members(cohort).join(ring, "person_key").join(sizes, "stratum")
    set_id = ibis.row_number().over(order_by="entry_key") + 1
    return placed.select(
        "entry_key",
        "index_date",
        "stratum",
        "place",
        "size",
        set_id=set_id.cast("int32"),
        found=ibis.literal(0, "int32"),
    )


def next_in_ring(sets: ir.Table, ring: ir.Table, steps: ir.Table) -> ir.Table:
    """The persons so many steps on, as the entries of a cohort. The set stands for the occurrence."""
    ahead = sets.cross_join(steps).filter(_.step < _["size"])
    ahead = ahead.select("set_id", "index_date", "stratum", "step", place=(_.place + _.step) % _["size"])
    return ahead.join(ring, ["stratum", "place"]).select(
        "person_key", "index_date", "step", occurrence=_.set_id, stay_key=ibis.null().cast("int64")
    )


def exposure(events: ir.Table) -> ir.Table:
    return events.group_by("person_key").aggregate(exposed_on=_.date.min())


def with_fate(candidates: ir.Table, entries: ir.Table, exposure: ir.Table) -> ir.Table:
    """The candidates with their step, and the day of their exposure."""
    rows = candidates.join(entries.select("person_key", "occurrence", "step"), ["person_key", "occurrence"])
    return rows.left_join(exposure, "person_key").select(*candidates.columns, "step", "exposed_on")


def judged(rows: ir.Table, conditions: Sequence[ir.BooleanValue]) -> ir.Table:
    """Each candidate, with how many of the conditions it meets before it fails one."""
    failed = [(~condition.fill_null(False), place) for place, condition in enumerate(conditions)]
    met = ibis.cases(*failed, else_=len(conditions)).cast("int32")
    return rows.select("person_key", "age", "step", "exposed_on", set_id=_.occurrence, rules_met=met)


def unfilled(sets: ir.Table, judged: ir.Table, rules: int, ratio: int, looked: int) -> ir.Table:
    """The sets that still lack comparators, and have more of their ring to look at."""
    new = judged.filter(_.rules_met == rules).group_by("set_id").aggregate(new=_.count())
    rows = sets.left_join(new, "set_id").mutate(found=_.found + _.new.fill_null(0))
    return rows.filter(_["size"] > looked + 1, _.found < ratio).select(*sets.columns)


def needed(judged: ir.Table, rules: int, ratio: int) -> ir.Table:
    """The candidates up to the one that fills each set."""
    eligible = (_.rules_met == rules).cast("int32")
    before = eligible.sum().over(group_by="set_id", order_by="step", rows=(None, 0)) - eligible
    return judged.mutate(before=before).filter(_.before < ratio).drop("before")


def drawn(cohort: str, sets: ir.Table, chosen: ir.Table) -> ir.Table:
    """Both arms of the sets that have a comparator."""
    filled = sets.filter(_.set_id.isin(chosen.set_id)).select("entry_key", "set_id")
    exposed = members(cohort).join(filled, "entry_key")
    exposed = exposed.select(*CARRIED, "set_id", arm=ibis.literal("exposed"), exposed_on=ibis.null("date"))
    others = chosen.join(sets.select("set_id", "index_date"), "set_id")
    others = others.join(ref("store.persons").select("person_key", "person_id", "sex"), "person_key")
    others = others.mutate(
        stay_key=ibis.null("int64"),
        index_sequence=ibis.null("int32"),
        arm=ibis.literal("comparator"),
    )
    return ibis.union(exposed, others.select(*exposed.columns).cast(exposed.schema()))


def first_entered(cohort: str, other: str, arm: str) -> ir.Table:
    """The cohort's entries, but for the persons who had entered the other by the day on which they entered this."""
    own, others = (members(name).group_by("person_key").aggregate(day=_.index_date.min()) for name in (cohort, other))
    late = own.join(others, ["person_key", others.day <= own.day]).select("person_key")
    rows = members(cohort).filter(~_.person_key.isin(late.person_key))
    return rows.select(
        *CARRIED,
        set_id=ibis.null("int32"),
        arm=ibis.literal(arm),
        exposed_on=ibis.null("date"),
    )


def index_stays(entries: ir.Table, cohort: str) -> ir.Table:
    """Those of an arm's entries in their cohort. The cohort's own keys are not kept: they change with other cohorts."""
    stays = members(cohort).join(ref("cohorts.index_stays").rename(index_stay="stay_key"), "entry_key")
    stays = stays.select("person_key", "index_date", "index_stay")
    return entries.join(stays, ["person_key", "index_date"]).select("entry_key", stay_key=_.index_stay)


def numbered(rows: ir.Table, effect: str, first_key: int) -> ir.Table:
    order = ["set_id", ibis.desc("arm"), "person_key", "index_date"]
    return rows.mutate(effect=ibis.literal(effect), entry_key=ibis.row_number().over(order_by=order) + first_key)
