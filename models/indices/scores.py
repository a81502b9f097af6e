"""Comorbidity indices for every cohort entry.

Each distinct code is matched once to its conditions. The macro indices.points gives those of an entry their points.
"""

from functools import reduce
from operator import add

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.codes.indices import BUILTIN, Index, builtin_index
from comorbase.modeling.definitions import declare, model, ref
from comorbase.models.shared.expressions import add_days, add_months
from comorbase.models.shared.timeline import FAR, day_number, totals_at

INDEX = "VARCHAR Name of the index: a built-in one, or one under [indices]."
CONDITION = "VARCHAR Name of the condition."
COHORT = "VARCHAR The cohort's name in the study file."
CODE_KEY = "INTEGER The code's number in store.codes."
ENTRY = ("cohort", "entry_key", "person_id", "index_date")
KEY = ("entry_key", "index_name")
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
    on_admission="BOOLEAN Whether a diagnosis must have been present on admission, or must not; null for either.",
)

declare(
    "indices.weights",
    "The points of each condition, in each set of weights.",
    index_name=INDEX,
    weights="VARCHAR Name of the set of weights.",
    is_default="BOOLEAN Whether this set is the index's default.",
    condition=CONDITION,
    weight="DECIMAL(18,6) The condition's points.",
    needs="VARCHAR A condition without which this one gives no points.",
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
    is_exact="BOOLEAN Whether it is one code, without those under it.",
    is_published="BOOLEAN Whether the list was published with it. If not, it is a later code, or one cut short.",
)

declare(
    "work.indices_rules",
    "What each index asks of persons and diagnoses, with a row for each age that adds a point.",
    index_name=INDEX,
    from_age="INTEGER An age that adds a point; null if there is none.",
    always_age="BOOLEAN Whether the points for age are part of the index, and no option.",
    female="INTEGER The points of a woman.",
    secondary_only="BOOLEAN Whether primary diagnoses are left out.",
)

declare(
    "work.indices_hierarchy",
    "Each condition with every one that it supersedes, down the whole chain.",
    index_name=INDEX,
    condition=CONDITION,
    milder="VARCHAR A condition that gives no points beside it.",
)

declare(
    "work.indices_lost_zeros",
    "The numbers by which the macros see that undotted ICD-9 codes have lost their leading zeros.",
    number="VARCHAR No full ICD-9 code, though it is one with a zero in front.",
)

declare(
    "work.indices_matches",
    "The conditions of each code in the data.",
    index_name=INDEX,
    published="BOOLEAN Whether the row is of the code lists as published, or as revised.",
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
    variant="""VARCHAR both: the published and revised lists agree on the condition in these data. Otherwise used for
        the list that the cohort takes, and other for the one that it is compared with.""",
    secondary_only="BOOLEAN Whether primary diagnoses are left out.",
    on_admission="BOOLEAN Whether a diagnosis must have been present on admission, or must not; null for either.",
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
    """The codes in the data that belong to each condition, by the revised lists."""
    matches = ref("work.indices_matches").filter(~_.published.fill_null(False)).join(ref("store.codes"), "code_key")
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
    key = ibis.dense_rank().over(order_by=["cohort", "index_name", "condition", "variant"])
    return ref("work.indices_counted").mutate(condition_key=key.cast("int32"))


@model("work.indices_placed", columns={"position": "Its day as a number; else its stay's place; else 0."})
def placed() -> ir.Table:
    """Each diagnosis with its place in time. Only an order needs the stays."""
    ordered = ref("store.stays").join(ref("store.source").filter(_.calendar == "order"), how="cross")
    rows = ref("store.diagnoses").left_join(ordered.select("stay_key", "sequence"), "stay_key")
    rows = rows.cross_join(ref("store.source"))
    position = _.calendar.cases(("order", _.sequence), ("none", 0), else_=day_number(rows.date)).cast("int64")
    return rows.select(*ref("store.diagnoses").columns, position=position)


def _counting(rows: ir.Table) -> ir.Table:
    """Diagnoses that have a cohort, with each condition that they count for in it."""
    return rows.join(ref("work.indices_numbered"), ["cohort", "code_key"]).filter(
        ~(_.secondary_only & (_.role == "primary")).fill_null(False),
        (_.on_admission == _.present_on_admission.fill_null(True)).fill_null(True),
    )


SPAN = {"low": "First position that counts.", "high": "Last position that counts."}


@model("work.indices_spans", columns=SPAN)
def spans() -> ir.Table:
    """Each window, in the positions of work.indices_placed."""
    t = ref("work.indices_windows")
    low, high = day_number(t.first_day).fill_null(-FAR), ibis.coalesce(day_number(t.last_day), t.last_sequence, 0)
    return t.select("cohort", "entry_key", "person_key", "index_stay", low=low.cast("int64"), high=high.cast("int64"))


@model("work.indices_reach", columns=SPAN | {"entry_key": "The person's only entry; null if there are several."})
def reach() -> ir.Table:
    """For each member of a cohort, the span that holds all of their windows."""
    persons = ref("work.indices_spans").group_by("cohort", "person_key")
    only = (_.count() == 1).ifelse(_.entry_key.min(), None)
    return persons.aggregate(low=_.low.min(), high=_.high.max(), entry_key=only)


def _within(reach: ir.Table) -> ir.Table:
    rows = ref("work.indices_placed").join(reach, "person_key").filter(_.position.between(_.low, _.high))
    return _counting(rows)


@model("work.indices_in_only_window", columns=DIAGNOSES)
def in_only_window() -> ir.Table:
    """The diagnoses in the window of each person who has one entry. These need no sorting."""
    rows = _within(ref("work.indices_reach").filter(_.entry_key.notnull()))
    return rows.select("entry_key", "condition_key", diagnoses=ibis.literal(1, "int64"))


@model("work.indices_known")
def known() -> ir.Table:
    """The diagnoses that may count, of the persons who have several entries in a cohort."""
    return _within(ref("work.indices_reach").filter(_.entry_key.isnull())).select("cohort", *HISTORY, "position")


@model("work.indices_in_window", columns=DIAGNOSES)
def in_window() -> ir.Table:
    """For each of their entries and each condition that the person has: the diagnoses up to the window's end, and as a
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
    """An index stay that counts adds its diagnoses from before the window, and those of a later discharge. One that
    does not takes its own out."""
    stays = ref("work.indices_spans").join(ref("cohorts.index_stays"), "entry_key").join(ref("store.stays"), "stay_key")
    stays = stays.select("cohort", "entry_key", "index_stay", *SPAN, "stay_key", "end_date")
    rows = ref("work.indices_placed").join(stays, "stay_key")
    by_then = _.index_stay == (_.position < _.low)
    rows = _counting(rows.filter((_.position <= _.high).ifelse(by_then, _.index_stay & (_.date == _.end_date))))
    return rows.select("entry_key", "condition_key", diagnoses=_.index_stay.ifelse(1, -1).cast("int64"))


@model("work.indices_found", stored=True, portable=True)
def found() -> ir.Table:
    """The conditions in each entry's window."""
    rows = ibis.union(*(ref(f"work.indices_in_{part}") for part in ("only_window", "window", "index_stay")))
    rows = rows.group_by("entry_key", "condition_key").aggregate(diagnoses=_.diagnoses.sum())
    names = ref("work.indices_numbered").select("condition_key", "index_name", "condition", "variant").distinct()
    rows = rows.filter(_.diagnoses > 0).join(names, "condition_key")
    return rows.select("entry_key", "index_name", "condition", "variant")


def _with_settings(found: ir.Table) -> ir.Table:
    entries = found.join(ref("cohorts.members"), "entry_key").join(ref("indices.settings"), ["cohort", "index_name"])
    return entries.select("index_name", "condition", "weights", "hierarchy", id=_.entry_key)


@model("work.indices_differing")
def differing() -> ir.Table:
    """The entries whose conditions differ between the published and the revised code lists."""
    rows = ref("work.indices_found").filter(_.variant != "both").group_by(*KEY, "condition").agg(lists=_.count())
    return rows.filter(_.lists == 1).select(*KEY).distinct()


@model("work.indices_to_score", columns={"id": "The entry's number in cohorts.members."})
def to_score() -> ir.Table:
    """The conditions of each entry, with the weights and hierarchy of its cohort, as indices.points takes them."""
    return _with_settings(ref("work.indices_found").filter(_.variant != "other"))


@model("work.indices_to_compare", columns={"id": "The entry's number in cohorts.members."})
def to_compare() -> ir.Table:
    """The same under the code lists that the cohort does not take, for the entries whose conditions then differ."""
    found = ref("work.indices_found")
    return _with_settings(found.filter(_.variant != "used").join(ref("work.indices_differing"), KEY))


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


SCORE = {"score": "Sum of the conditions' points, with any for age and sex; null if these need what is unknown."}
INDICES = [*map(builtin_index, BUILTIN)]


@model("indices.scores", columns=SCORE)
def scores() -> ir.Table:
    """One row per cohort entry and index, also for an entry with no condition."""
    entries = ref("cohorts.members").join(ref("indices.settings"), "cohort")
    entries = entries.left_join(ref("work.indices_points"), KEY)
    for_age = [
        (index.name, reduce(add, ((entries.age >= age).cast("int32") for age in index.ages)))
        for index in INDICES
        if index.ages
    ]
    for_sex = [(index.name, (entries.sex == "F").cast("int32") * index.female) for index in INDICES if index.female]
    age, sex = (entries.index_name.cases(*cases, else_=0) for cases in (for_age, for_sex))
    return entries.select(*ENTRY, "index_name", score=_.points.fill_null(0) + _.age_points.ifelse(age, 0) + sex)


def band(rows: ir.Table) -> ir.Value:
    """The band of each row's score; null where its index has none."""

    def of(index: Index) -> ir.Value:
        *limited, last = index.bands
        cases = [
            (rows.score <= own.up_to if own.below is None else rows.score < own.below, own.name) for own in limited
        ]
        return ibis.cases(*cases, (rows.score.notnull(), last.name))

    return rows.index_name.cases(*((index.name, of(index)) for index in INDICES if index.bands))


def band_order(name: ir.Value) -> ir.Value:
    """The place of a band among those of its index, from the lowest to unknown; 0 for any other text."""
    places = {own.name: place for index in INDICES for place, own in enumerate(index.bands)}
    return name.cases(*places.items(), ("unknown", len(places)), else_=0)


def _wide(index: Index) -> None:
    """Define indices.<index>, with one column per condition."""
    flagged = index.conditions if index.flags else ()

    def build() -> ir.Table:
        entries = ref("indices.scores").filter(_.index_name == index.name)
        if flagged:
            entries = entries.left_join(ref("work.indices_points"), KEY)
        columns = {own.name: _.conditions.contains(own.name).fill_null(False).cast("int32") for own in flagged}
        columns["score"] = _.score.cast("int32") if index.is_whole() else _.score
        return entries.select(*ENTRY, **columns, **({"band": band(entries)} if index.bands else {}))

    rule = " The hierarchy changes the score, never the flags." * any(own.superseded_by for own in flagged)
    build.__doc__ = f"{index.title}: one row per entry of the cohorts that are scored on it.{rule}"
    comments = {condition.name: f"{condition.title}: 1 if in the window, else 0." for condition in flagged}
    comments |= {"band": f"The score's band: {', '.join(own.name for own in index.bands)}."} if index.bands else {}
    model(f"indices.{index.name}", columns=comments)(build)


for _index in INDICES:
    _wide(_index)
