"""The features of each instance. Training and `comorbase predict` both run this SQL.

Each family has a list, which says what is measured, and a table of values with one row for each instance and item.
Every sum here is exact, so the values do not depend on the order of rows or the number of threads.
"""

from collections.abc import Callable

import ibis
import ibis.expr.types as ir

from comorbase.analyses.risk.settings import Risk
from comorbase.modeling.definitions import Builder, declare, declare_settings, model, ref
from comorbase.models.shared.expressions import add_months, age_in_years, days_between

ITEM = "INTEGER The number of what is measured, within its family."
YEAR = 365.25
LARGEST = 1e30
WORD = 63
MEASURES = {
    "demographics": {
        "age": "Age in completed years at the observation's end.",
        "female": "1 for a woman and 0 for a man.",
        "years": "Years since the first sign of diabetes, or since the first cohort entry.",
    },
    "conditions": {"present": "1: a code of the list is recorded in the years of history."},
    "drugs": {"purchases": "Prescriptions or purchases during the observation."},
    "contacts": {
        "stays": "Stays that ended during the observation.",
        "nights": "Nights that those stays lasted.",
        "days_since": "Days from the latest of them to the observation's end.",
    },
    "columns": {"value": "The column's number, or 1 where it holds the level."},
    "labs": {
        "level": "Mean of the results during the observation.",
        "trend": "Their least-squares slope, per year; null without results on two days.",
        "count": "Their number.",
    },
}

for family in MEASURES:
    declare(
        f"work.risk_{family}_list",
        f"The features of the family {family}.",
        item=ITEM,
        name="VARCHAR What the item is: a code list, category, drug group, kind of stay, column or lab test.",
        detail="VARCHAR A lab test's unit, a column's level, or the word category.",
        measure="VARCHAR The column of the family's values that holds the feature.",
        feature="VARCHAR The feature's name.",
        absent="DOUBLE Its value for an instance that has no row: 0 for counts and flags, null for missing.",
    )

declare(
    "work.risk_condition_codes",
    "The diagnosis codes of each condition.",
    item=ITEM,
    code_key="INTEGER The code's number in store.codes.",
)

declare_settings("settings.risk_history", "One row on the look-back.", Risk, "history_years")

declare(
    "work.risk_drug_codes",
    "The drugs of each drug group.",
    item=ITEM,
    drug="VARCHAR An ATC code or, where there is none, a drug's name in lower case.",
)

declare(
    "work.risk_column_inputs",
    "The columns of persons and stays that the study names as features, for everyone who ever enters the cohort.",
    name="VARCHAR The column's name; stay.<name> for a column of stays.",
    person_key="INTEGER The person's number in this build.",
    date="DATE Last day of the stay; null for a column of persons.",
    sequence="INTEGER The stay's place among the person's stays.",
    text="VARCHAR The value.",
)


def during(events: ir.Table, windows: ir.Table, start: str = "observation_start") -> ir.Table:
    """Each event beside each of the person's windows that holds it."""
    # The first filter changes no result. It spares the join the years that no window holds.
    events = events.filter(
        events.date >= windows[start].min().as_scalar(), events.date < windows.observation_end.max().as_scalar()
    )
    held = ["person_key", events.date >= windows[start], events.date < windows.observation_end]
    return events.join(windows, held).select(*dict.fromkeys([*events.columns, *windows.columns]))


def dated_stays() -> ir.Table:
    return ref("store.stays").rename(date="end_date")


def named_drugs() -> ir.Table:
    drugs = ref("store.drugs")
    return drugs.mutate(drug=drugs.atc.fill_null(drugs.name.lower()))


def latest_inputs(windows: ir.Table) -> ir.Table:
    """Each named column beside each window: the person's own, and those of the last stay of the observation."""
    inputs = ref("work.risk_column_inputs")
    stays = during(inputs, windows)
    place = ibis.row_number().over(
        group_by=["person_key", "observation_end", "name"], order_by=[ibis.desc("date"), ibis.desc("sequence")]
    )
    stays = stays.mutate(place=place)
    undated = inputs.filter(inputs.date.isnull()).join(windows, "person_key")
    return stays.filter(stays.place == 0).drop("place").union(undated)


def instances() -> ir.Table:
    return ref("work.risk_instances").select("instance_key", "person_key", "observation_start", "observation_end")


def items(family: str) -> ir.Table:
    return ref(f"work.risk_{family}_list").select("item", "name", "detail").distinct()


def values(family: str) -> Callable[[Builder], Builder]:
    comments = {"item": ITEM.partition(" ")[2], **MEASURES[family]}
    return model(f"work.risk_{family}_values", stored=True, portable=True, columns=comments)


@model("work.risk_first_windows", stored=True, portable=True)
def first_windows() -> ir.Table:
    """The first windows of the training persons, whatever became of them. Labs and drugs are chosen from these."""
    members, splits = ref("work.risk_members"), ref("work.risk_person_splits")
    first = members.filter(members.number == members.number.min())
    return first.join(splits.filter(splits.split == "train"), "person_key").select(
        "person_key", "observation_start", "observation_end"
    )


def with_history(windows: ir.Table) -> ir.Table:
    windows = windows.cross_join(ref("settings.risk_history"))
    return windows.mutate(history_start=add_months(windows.observation_end, -12 * windows.history_years))


@values("demographics")
def demographics() -> ir.Table:
    """Age, sex and duration. Without a day or year of birth, age comes from the ages given at earlier stays."""
    persons = ref("store.persons").select("person_key", "sex", "birth_date")
    rows = ref("work.risk_instances").select("instance_key", "person_key", "observation_end", "since")
    rows = rows.join(persons, "person_key")
    stays = dated_stays().select("person_key", "date", "age")
    unborn = rows.filter(rows.birth_date.isnull()).select("instance_key", "person_key", "observation_end")
    stays = stays.join(unborn, ["person_key", stays.date < unborn.observation_end])
    ages = stays.group_by("instance_key").aggregate(
        stay_age=(stays.age + age_in_years(stays.date, stays.observation_end)).max()
    )
    rows = rows.left_join(ages, "instance_key")
    return rows.select(
        "instance_key",
        item=ibis.literal(0, "int32"),
        age=age_in_years(rows.birth_date, rows.observation_end).fill_null(rows.stay_age).cast("int32"),
        female=(rows.sex == "F").cast("int32"),
        years=(days_between(rows.since, rows.observation_end).cast("float64") / YEAR).cast("float32"),
    )


@values("conditions")
def conditions() -> ir.Table:
    """The conditions that are recorded in the years of history before the observation's end."""
    windows = with_history(instances())
    # Each condition is one bit of a word, so that an instance is one group, and not one for each of its conditions.
    codes = ref("work.risk_condition_codes")
    bit = ibis.literal(1).cast("int64") << codes.item % WORD
    codes = codes.mutate(word=(codes.item // WORD).cast("int32"), bit=bit)
    words = codes.group_by("code_key", "word").aggregate(bits=codes.bit.bit_or())
    found = ref("store.diagnoses").join(words, "code_key")
    rows = during(found.select("person_key", "date", "word", "bits"), windows, "history_start")
    rows = rows.group_by("instance_key", "word").aggregate(bits=rows.bits.bit_or())
    listed = codes.select("item", "word", "bit").distinct()
    rows = rows.join(listed, ["word", (rows.bits & listed.bit) != 0])
    return rows.select("instance_key", "item", present=ibis.literal(1, "int32"))


@values("drugs")
def drugs() -> ir.Table:
    """How often each drug group was prescribed or bought during the observation."""
    found = named_drugs().join(ref("work.risk_drug_codes"), "drug")
    rows = during(found.select("person_key", "date", "item"), instances())
    return rows.group_by("instance_key", "item").aggregate(purchases=rows.count().cast("int32"))


@values("contacts")
def contacts() -> ir.Table:
    """The stays that ended during the observation: all of them as item 0, and each common kind."""
    stays, kinds = dated_stays(), items("contacts")
    found = stays.select("person_key", "date", "start_date", item=ibis.literal(0, "int32")).union(
        stays.join(kinds, stays.kind == kinds.name).select("person_key", "date", "start_date", "item")
    )
    rows = during(found, instances())
    return rows.group_by("instance_key", "item").aggregate(
        stays=rows.count().cast("int32"),
        nights=days_between(rows.start_date, rows.date).fill_null(0).sum().cast("int32"),
        days_since=days_between(rows.date, rows.observation_end).min().cast("int32"),
    )


@model("work.risk_column_texts")
def column_texts() -> ir.Table:
    """The named columns of each instance, as text."""
    return latest_inputs(instances()).select("instance_key", "name", "text")


@values("columns")
def columns() -> ir.Table:
    """The columns that the study names: as numbers, or as one flag for each common level."""
    rows, listed = ref("work.risk_column_texts"), items("columns")
    numbers = rows.join(listed.filter(listed.detail.isnull()), "name")
    levels = rows.join(listed, ["name", rows.text == listed.detail])
    return numbers.select("instance_key", "item", value=numbers.text.try_cast("float32")).union(
        levels.select("instance_key", "item", value=ibis.literal(1).cast("float32"))
    )


@values("labs")
def labs() -> ir.Table:
    """The level, trend and number of each lab test's results during the observation. Units are never pooled."""
    results, listed = ref("store.labs"), items("labs")
    results = results.filter(results.value.abs() < LARGEST)
    found = results.join(listed, [results.test == listed.name, results.unit == listed.detail])
    # Single-precision numbers add up without rounding in double precision.
    found = found.select("person_key", "date", "item", y=found.value.cast("float32").cast("float64"))
    rows = during(found, instances())
    rows = rows.select("instance_key", "item", "y", x=days_between(rows.observation_start, rows.date).cast("float64"))
    sums = rows.group_by("instance_key", "item").aggregate(
        n=rows.count(), x=rows.x.sum(), y=rows.y.sum(), xx=(rows.x * rows.x).sum(), xy=(rows.x * rows.y).sum()
    )
    slope = (sums.n * sums.xy - sums.x * sums.y) / (sums.n * sums.xx - sums.x * sums.x).nullif(0)
    return sums.select(
        "instance_key",
        "item",
        level=(sums.y / sums.n).cast("float32"),
        trend=(slope * YEAR).cast("float32"),
        count=sums.n.cast("int32"),
    )


@model("risk.feature_list", columns={"family": "demographics, conditions, drugs, contacts, columns or labs."})
def feature_list() -> ir.Table:
    """Every feature that the risk models may use."""
    lists = (ref(f"work.risk_{family}_list").mutate(family=ibis.literal(family)) for family in MEASURES)
    return ibis.union(*lists).select("feature", "family", "item", "name", "detail", "measure", "absent")


@model("risk.features", columns={"value": "The feature's value."})
def features() -> ir.Table:
    """The features of each instance. Where there is no row, the value is that of absent in risk.feature_list."""
    parts = []
    for family, measures in MEASURES.items():
        rows = ref(f"work.risk_{family}_values").join(ref(f"work.risk_{family}_list"), "item")
        value = rows.measure.cases(*((measure, rows[measure].cast("float32")) for measure in measures))
        parts.append(rows.select("instance_key", "feature", value=value))
    rows = ibis.union(*parts).join(ref("work.risk_instances"), "instance_key")
    return rows.filter(rows.value.notnull()).select("person_id", "observation_end", "feature", "value")
