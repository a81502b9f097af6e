"""Comorbidity indices for every cohort entry.

Each distinct code is matched once to its conditions. The macro indices.points gives those of an entry their points.
"""

from functools import reduce
from operator import add

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.codes.indices import AGE_POINTS_FROM, BUILTIN, builtin_index
from comorbase.modeling.definitions import declare, model, ref
from comorbase.models.shared.expressions import add_days, add_months
from comorbase.models.shared.timeline import FAR, day_number, totals_at

INDEX = "VARCHAR Name of the index: charlson, elixhauser, or one under [indices]."
CONDITION = "VARCHAR Name of the condition."
COHORT = "VARCHAR The cohort's name in the study file."
CODE_KEY = "INTEGER The code's number in store.codes."
ENTRY = ("cohort", "entry_key", "person_id", "index_date")
HISTORY = ("person_key", "condition_key")
DIAGNOSES = {"diagnoses": "What the row adds to the number of the condition's diagnoses that count."}

declare(
    "indices.definitions",
    "The conditions of each index.",
    index_name=INDEX,
    condition=CONDITION,
    title="VARCHAR The condition in words.",
    superseded_by="VARCHAR The graver condition beside which this one gives no points under the hierarchy.",
    word="INTEGER Which of the index's bit masks, from 0. Each holds 31 conditions.",
    bit="INTEGER The condition's place in its word, from 0.",
)

declare(
    "indices.weights",
    "The points of each condition, in each set of weights.",
    index_name=INDEX,
    weights="VARCHAR Name of the set of weights.",
    is_default="BOOLEAN Whether this set is the index's default.",
    condition=CONDITION,
    weight="DECIMAL(18,6) The condition's points.",
)

declare(
    "indices.code_ranges",
    "The codes of each condition, as ranges that include every code under their ends.",
    index_name=INDEX,
    condition=CONDITION,
    system="VARCHAR Code system: icd9 or icd10.",
    low="VARCHAR First code of the range.",
    high="VARCHAR Last code of the range.",
    is_exception="BOOLEAN Whether the range is taken out of the condition.",
)

declare(
    "work.indices_hierarchy",
    "Each condition with every one that it supersedes, down the whole chain.",
    index_name=INDEX,
    condition=CONDITION,
    milder="VARCHAR A condition that gives no points beside it.",
)

declare(
    "work.indices_matches",
    "The conditions of each code in the data.",
    index_name=INDEX,
    condition=CONDITION,
    code_key=CODE_KEY,
)

declare(
    "settings.index_windows",
    "Which diagnoses count towards each cohort's indices.",
    cohort=COHORT,
    lookback_months="INTEGER Months before the index day from which diagnoses count; null for no such limit.",
    lookback_days="INTEGER Days before the index day from which diagnoses count; null for no such limit.",
    index_stay="BOOLEAN Whether the index stay and the index day count.",
)

declare(
    "indices.settings",
    "How each cohort is scored on each index.",
    cohort=COHORT,
    index_name=INDEX,
    index_title="VARCHAR The index in words.",
    weights="VARCHAR Name of the set of weights.",
    hierarchy="BOOLEAN Whether a mild condition gives no points beside its graver form.",
    age_points="BOOLEAN Whether the score includes points for age.",
    description="VARCHAR The weights, the window and what is left out, in words.",
)

declare(
    "work.indices_counted",
    "The codes that count towards each condition in each cohort: all its matches but those that the cohort leaves out.",
    cohort=COHORT,
    index_name=INDEX,
    condition=CONDITION,
    code_key=CODE_KEY,
)

declare(
    "work.indices_present",
    "The conditions that each entry has, with their points.",
    entry_key="INTEGER The entry's number in cohorts.members.",
    index_name=INDEX,
    condition=CONDITION,
    points="DECIMAL(18,6) What the condition adds to the score: its weight, or 0 where a graver one supersedes it.",
)


@model("indices.codes")
def codes() -> ir.Table:
    """The codes in the data that belong to each condition."""
    matches = ref("work.indices_matches").join(ref("store.codes"), "code_key")
    return matches.select("index_name", "condition", "system", "code", "title")


@model(
    "work.indices_windows",
    columns={
        "first_day": "First day that counts; null for no limit.",
        "last_day": "Last day that counts; null where the calendar has no dates.",
        "last_sequence": "Last stay that counts where the calendar is order; otherwise null.",
    },
)
def windows() -> ir.Table:
    """The window of each cohort entry."""
    entries = ref("cohorts.members").join(ref("settings.index_windows"), "cohort").cross_join(ref("store.source"))
    return entries.select(
        "cohort",
        "entry_key",
        "person_key",
        "index_stay",
        first_day=ibis.coalesce(
            add_months(entries.index_date, -entries.lookback_months),
            add_days(entries.index_date, -entries.lookback_days),
        ),
        last_day=_.index_stay.ifelse(_.index_date, add_days(entries.index_date, -1)),
        last_sequence=(_.calendar == "order").ifelse(_.index_sequence, ibis.null("int32")),
    )


@model("work.indices_numbered", columns={"condition_key": "A number for the cohort, index and condition."})
def numbered() -> ir.Table:
    """The codes that count. Sorting long histories by a number takes far less memory than by three names."""
    key = ibis.dense_rank().over(order_by=["cohort", "index_name", "condition"])
    return ref("work.indices_counted").mutate(condition_key=key.cast("int32"))


@model("work.indices_known", columns={"position": "Its day as a number; else its stay's place; else 0."})
def known() -> ir.Table:
    """The diagnoses that count in a cohort, of the persons who are in it."""
    persons = ref("cohorts.members").select("cohort", "person_key").distinct()
    rows = ref("store.diagnoses").join(ref("work.indices_numbered"), "code_key").join(persons, ["cohort", "person_key"])
    rows = rows.left_join(ref("store.stays"), "stay_key").cross_join(ref("store.source"))
    position = _.calendar.cases(("order", _.sequence), ("none", 0), else_=day_number(rows.date)).cast("int64")
    return rows.select("cohort", *HISTORY, "stay_key", position=position)


@model("work.indices_spans", columns={"low": "First position that counts.", "high": "Last position that counts."})
def spans() -> ir.Table:
    """Each window, in the positions of work.indices_known."""
    t = ref("work.indices_windows")
    low, high = day_number(t.first_day).fill_null(-FAR), ibis.coalesce(day_number(t.last_day), t.last_sequence, 0)
    return t.select("cohort", "entry_key", "person_key", "index_stay", low=low.cast("int64"), high=high.cast("int64"))


@model("work.indices_in_window", columns=DIAGNOSES)
def in_window() -> ir.Table:
    """For each entry and each condition that its person ever has: the diagnoses up to the window's end, and as a
    negative number those before its start."""
    known = ref("work.indices_known")
    ever = known.select("cohort", *HISTORY).distinct()
    asked = ref("work.indices_spans").join(ever, ["cohort", "person_key"]).drop("cohort").alias("asked")
    ends = ibis.union(
        asked.select(*HISTORY, "entry_key", position=_.high, sign=ibis.literal(1, "int32")),
        asked.select(*HISTORY, "entry_key", position=_.low - 1, sign=ibis.literal(-1, "int32")),
    )
    totals = totals_at(ends, known.select(*HISTORY, "position", change=ibis.literal(1, "int32")), HISTORY)
    return totals.select("entry_key", "condition_key", diagnoses=_.sign * _.total)


@model("work.indices_in_index_stay", columns=DIAGNOSES)
def in_index_stay() -> ir.Table:
    """An index stay that counts adds its diagnoses from before the window. One that does not takes its own out."""
    rows = ref("work.indices_spans").join(ref("cohorts.index_stays"), "entry_key")
    rows = rows.join(ref("work.indices_known"), ["cohort", "stay_key"]).filter(_.position <= _.high)
    rows = rows.filter(_.index_stay == (_.position < _.low))
    return rows.select("entry_key", "condition_key", diagnoses=_.index_stay.ifelse(1, -1).cast("int64"))


@model("work.indices_found", stored=True, portable=True)
def found() -> ir.Table:
    """The conditions in each entry's window."""
    rows = ref("work.indices_in_window").union(ref("work.indices_in_index_stay"))
    rows = rows.group_by("entry_key", "condition_key").aggregate(diagnoses=_.diagnoses.sum())
    names = ref("work.indices_numbered").select("condition_key", "index_name", "condition").distinct()
    return rows.filter(_.diagnoses > 0).join(names, "condition_key").select("entry_key", "index_name", "condition")


@model("work.indices_to_score", columns={"id": "The entry's number in cohorts.members."})
def to_score() -> ir.Table:
    """The conditions of each entry, with the weights and hierarchy of its cohort, as indices.points takes them."""
    entries = ref("work.indices_found").join(ref("cohorts.members"), "entry_key")
    entries = entries.join(ref("indices.settings"), ["cohort", "index_name"])
    return entries.select("index_name", "condition", "weights", "hierarchy", id=_.entry_key)


@model("indices.conditions")
def conditions() -> ir.Table:
    """One row per cohort entry, index and condition that the entry has."""
    entries = ref("cohorts.members").join(ref("work.indices_present"), "entry_key")
    entries = entries.join(ref("indices.definitions"), ["index_name", "condition"])
    return entries.select(*ENTRY, "index_name", "condition", "title", points=_.points.cast("float64"))


@model(
    "work.indices_points",
    stored=True,
    columns={"conditions": "The entry's conditions, in order of name.", "points": "Sum of their points."},
)
def points() -> ir.Table:
    """The points of each entry that has some condition."""
    entries = ref("work.indices_present").group_by("entry_key", "index_name")
    return entries.aggregate(conditions=_.condition.collect().sort(), points=_.points.sum().cast("float64"))


SCORE = {"score": "Sum of the conditions' points, with any age points; null if these need an age that is unknown."}


@model("indices.scores", columns=SCORE)
def scores() -> ir.Table:
    """One row per cohort entry and index, also for an entry with no condition."""
    entries = ref("cohorts.members").join(ref("indices.settings"), "cohort")
    entries = entries.left_join(ref("work.indices_points"), ["entry_key", "index_name"])
    for_age = reduce(add, ((entries.age >= age).cast("int32") for age in AGE_POINTS_FROM))
    return entries.select(*ENTRY, "index_name", score=_.points.fill_null(0) + _.age_points.ifelse(for_age, 0))


def _wide(index: str) -> None:
    """Define indices.<index>, with one column per condition."""

    def build() -> ir.Table:
        entries = ref("indices.scores").filter(_.index_name == index)
        entries = entries.left_join(ref("work.indices_points"), ["entry_key", "index_name"])
        flags = {name: _.conditions.contains(name).fill_null(False).cast("int32") for name in comments}
        return entries.select(*ENTRY, **flags, score=_.score.cast("int32"))

    definition = builtin_index(index)
    build.__doc__ = f"{definition.title}: one row per cohort entry. The hierarchy changes the score, never the flags."
    comments = {
        condition.name: f"{condition.title}: 1 if in the window, else 0." for condition in definition.conditions
    }
    model(f"indices.{index}", columns=comments)(build)


for _index in BUILTIN:
    _wide(_index)
