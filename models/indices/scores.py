"""Comorbidity indices for every cohort entry.

Each distinct code is matched once, to a bit mask of its conditions, and the masks in an entry's window are OR-ed.
A mask holds 31 conditions, and a longer index takes several, numbered by word.
"""

from functools import reduce
from operator import add

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.codes.indices import AGE_POINTS_FROM, BUILTIN, WORD, builtin_index
from comorbase.modeling.definitions import declare, model, ref
from comorbase.models.shared.expressions import add_days, add_months

INDEX = "VARCHAR Name of the index: charlson, elixhauser, or one under [indices]."
CONDITION = "VARCHAR Name of the condition."
COHORT = "VARCHAR The cohort's name in the study file."
CODE_KEY = "INTEGER The code's number in store.codes."
WORD_COLUMN = "INTEGER Which of the index's bit masks, from 0. Each holds 31 conditions."
MASK = "BIGINT Bit i is set if the word's condition i is present, and bit 31 + i if a graver one supersedes it."
ENTRY = ("cohort", "entry_key", "person_id", "index_date")

declare(
    "indices.definitions",
    "The conditions of each index.",
    index_name=INDEX,
    condition=CONDITION,
    title="VARCHAR The condition in words.",
    superseded_by="VARCHAR The graver condition beside which this one gives no points under the hierarchy.",
    word=WORD_COLUMN,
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
    "work.indices_bits",
    "The bits that a code of each condition sets.",
    index_name=INDEX,
    condition=CONDITION,
    word=WORD_COLUMN,
    mask=MASK,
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


def _masks(matches: ir.Table, *keys: str) -> ir.Table:
    bits = matches.join(ref("work.indices_bits"), ["index_name", "condition"])
    return bits.group_by(*keys, "code_key", "index_name", "word").aggregate(mask=_.mask.bit_or())


def _bit(mask: ir.IntegerValue, bit: int | ir.IntegerValue) -> ir.IntegerValue:
    return ((mask >> bit) & 1).cast("int32")


@model("indices.codes")
def codes() -> ir.Table:
    """The codes in the data that belong to each condition."""
    matches = ref("work.indices_matches").join(ref("store.codes"), "code_key")
    return matches.select("index_name", "condition", "system", "code", "title")


@model("work.indices_code_masks")
def code_masks() -> ir.Table:
    """The bit masks of each code that belongs to some condition."""
    return _masks(ref("work.indices_matches"))


@model("work.indices_cohort_masks")
def cohort_masks() -> ir.Table:
    """The bit masks of each code that counts in a cohort."""
    return _masks(ref("work.indices_counted"), "cohort")


@model("work.indices_events")
def events() -> ir.Table:
    """The diagnoses that belong to some condition, with their bit masks."""
    diagnoses = ref("store.diagnoses").join(ref("work.indices_code_masks"), "code_key")
    return diagnoses.select("person_key", "date", "index_name", "word", "mask")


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


@model("work.indices_known")
def known() -> ir.Table:
    """The diagnoses that count in a cohort and are dated no later than an entry's last day."""
    diagnoses = (
        ref("store.diagnoses")
        .join(ref("work.indices_cohort_masks"), "code_key")
        .join(ref("work.indices_windows"), ["cohort", "person_key"])
    )
    return diagnoses.filter(_.last_day.isnull() | (_.date <= _.last_day)).select(
        "entry_key", "stay_key", "date", "index_stay", "first_day", "last_sequence", "index_name", "word", "mask"
    )


@model("work.indices_masks", stored=True, portable=True)
def masks() -> ir.Table:
    """The conditions in each entry's window, as bit masks. An entry with none has no row."""
    found, stays = ref("work.indices_known"), ref("store.stays")
    found = found.left_join(stays, "stay_key").select(found, stays.sequence)
    found = found.left_join(ref("cohorts.index_stays"), ["entry_key", "stay_key"])
    in_lookback = (_.first_day.isnull() | (_.date >= _.first_day)) & (
        _.last_sequence.isnull() | (_.sequence <= _.last_sequence)
    )
    counted = found.filter(_.entry_key_right.notnull().ifelse(_.index_stay, in_lookback))
    return counted.group_by("entry_key", "index_name", "word").aggregate(mask=_.mask.bit_or())


@model(
    "work.indices_present",
    columns={"points": "What the condition adds to the score: its weight, or 0 where a graver one supersedes it."},
)
def present() -> ir.Table:
    """The conditions that each entry has, with their points."""
    found = (
        ref("work.indices_masks")
        .join(ref("cohorts.members"), "entry_key")
        .join(ref("indices.settings"), ["cohort", "index_name"])
        .join(ref("indices.definitions"), ["index_name", "word"])
        .join(ref("indices.weights"), ["index_name", "weights", "condition"])
    )
    superseded = found.hierarchy & (_bit(found.mask, found.bit + WORD) == 1)
    return found.filter(_bit(found.mask, found.bit) == 1).select(
        *ENTRY, "index_name", "condition", "title", points=superseded.ifelse(0, found.weight).cast("decimal(18,6)")
    )


@model("indices.conditions")
def conditions() -> ir.Table:
    """One row per cohort entry, index and condition that the entry has."""
    return ref("work.indices_present").mutate(points=_.points.cast("float64"))


@model("work.indices_points", stored=True, columns={"points": "Sum of the points of the entry's conditions."})
def points() -> ir.Table:
    """The points of each entry that has some condition."""
    return (
        ref("work.indices_present").group_by("entry_key", "index_name").aggregate(points=_.points.sum().cast("float64"))
    )


SCORE = {"score": "Sum of the conditions' points, with any age points; null if these need an age that is unknown."}


@model("indices.scores", columns=SCORE)
def scores() -> ir.Table:
    """One row per cohort entry and index, also for an entry with no condition."""
    entries = ref("cohorts.members").join(ref("indices.settings"), "cohort")
    entries = entries.left_join(ref("work.indices_points"), ["entry_key", "index_name"])
    for_age = reduce(add, ((entries.age >= age).cast("int32") for age in AGE_POINTS_FROM))
    return entries.select(*ENTRY, "index_name", score=_.points.fill_null(0) + _.age_points.ifelse(for_age, 0))


def _flag_columns(index: str, mask: ir.IntegerValue) -> dict[str, ir.IntegerValue]:
    return {condition.name: _bit(mask, bit) for bit, condition in enumerate(builtin_index(index).conditions)}


def _wide(index: str) -> None:
    """Define indices.<index>, with one column per condition."""

    def build() -> ir.Table:
        entries = ref("indices.scores").filter(_.index_name == index)
        entries = entries.left_join(ref("work.indices_masks"), ["entry_key", "index_name"])
        return entries.select(*ENTRY, **_flag_columns(index, entries.mask.fill_null(0)), score=_.score.cast("int32"))

    definition = builtin_index(index)
    build.__doc__ = f"{definition.title}: one row per cohort entry. The hierarchy changes the score, never the flags."
    comments = {
        condition.name: f"{condition.title}: 1 if in the window, else 0." for condition in definition.conditions
    }
    model(f"indices.{index}", columns=comments)(build)


for _index in BUILTIN:
    _wide(_index)


def flags(windows: ir.Table, index: str) -> ir.Table:
    """The windows with one 0/1 column per condition of a built-in index, and its default score.

    The windows are distinct rows with person_key and the half-open dates window_start and window_end.
    """
    keys = ["person_key", "window_start", "window_end"]
    found = windows.select(keys).distinct().join(ref("work.indices_events").filter(_.index_name == index), "person_key")
    found = found.filter(_.date >= _.window_start, _.date < _.window_end)
    joined = windows.left_join(found.group_by(keys).aggregate(index_mask=_.mask.bit_or()), keys)
    scored = joined.select(*windows.columns, index_mask=_.index_mask.fill_null(0))
    definition = builtin_index(index)
    weights = [int(condition.weights[definition.weights_named(None, "")]) for condition in definition.conditions]
    counted = scored.index_mask - (scored.index_mask & (scored.index_mask >> WORD))
    score = reduce(add, (_bit(counted, bit) * weight for bit, weight in enumerate(weights) if weight))
    return scored.select(*windows.columns, **_flag_columns(index, scored.index_mask), score=score.cast("int32"))
