"""Each cohort at entry: Table 1, and one row per entry for analysis elsewhere."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import model, ref

AGE_BANDS = (0, 18, 45, 65, 75, 85)

COLUMNS = {
    "section": "Size, Demographics, Covariates, or the title of a comorbidity index.",
    "characteristic": "What is described.",
    "level": "The category that is counted; null for a measure or a total.",
    "section_order": "The section's place in the table.",
    "row_order": "The characteristic's place in its section.",
    "entries": "Entries in this category, or with a value of this measure.",
    "persons": "Persons behind those entries.",
    "mean": "Mean of the measure over the entries.",
    "sd": "Its sample standard deviation.",
    "q1": "Its first quartile.",
    "median": "Its median.",
    "q3": "Its third quartile.",
}
_ROW = ("cohort", "section", "characteristic", "level", "section_order", "row_order")


def age_band(age: ir.IntegerValue) -> ir.StringValue:
    """The band's name, which sorts as the ages do; null for an unknown age."""
    bands = [(age < end, f"{start}-{end - 1}") for start, end in pairwise(AGE_BANDS)]
    return ibis.cases(*bands, (age.notnull(), f"{AGE_BANDS[-1]}+"))


def _rows(
    table: ir.Table, section: ir.Value | str, name: ir.Value | str, level: ir.Value | None, order: tuple[int, int]
) -> ir.Table:
    def text(value: ir.Value | str | None) -> ir.Value:
        return value if isinstance(value, ir.Value) else ibis.literal(value, "string")

    return table.mutate(
        section=text(section),
        characteristic=text(name),
        level=text(level),
        section_order=ibis.literal(order[0], "int32"),
        row_order=ibis.literal(order[1], "int32"),
    )


def _counted(rows: ir.Table, where: ir.BooleanValue | None = None) -> ir.Table:
    return rows.group_by(*_ROW).aggregate(entries=rows.count(where=where), persons=rows.person_id.nunique(where=where))


@model("work.cohort_levels", columns=COLUMNS)
def levels() -> ir.Table:
    """The counted rows of Table 1."""
    members, persons = ref("cohorts.members"), ref("store.persons")
    scores, conditions, covariates = ref("indices.scores"), ref("indices.conditions"), ref("cohorts.covariates")
    calendar = ref("store.source").calendar.max().as_scalar()
    on_calendar = members.filter(calendar == "shared")
    placed = members.join(persons, "person_key").select(members.cohort, members.person_id, persons.region)
    placed = placed.filter(persons.region.count().as_scalar() > 0)
    limits = {"0 or less": 0, "1-2": 2, "3-4": 4}
    score_band = ibis.cases(
        *((scores.score <= limit, band) for band, limit in limits.items()), (scores.score > 4, "5+"), else_="unknown"
    )
    met = _rows(covariates, "Covariates", covariates.covariate, ibis.literal("yes"), (3, 1))
    parts = [
        _rows(members, "Size", "Entries", None, (1, 1)),
        _rows(members, "Demographics", "Age group", age_band(members.age).fill_null("unknown"), (2, 2)),
        _rows(members, "Demographics", "Sex", members.sex.fill_null("unknown"), (2, 3)),
        _rows(placed, "Demographics", "Region", placed.region.fill_null("unknown"), (2, 4)),
        _rows(on_calendar, "Demographics", "Year of entry", on_calendar.index_date.year().cast("string"), (2, 5)),
        _rows(scores, scores.index_name, "Score group", score_band, (4, 2)),
        _rows(conditions, conditions.index_name, "Condition", conditions.title, (4, 3)),
    ]
    return ibis.union(*map(_counted, parts), _counted(met, met.present))


@model("work.cohort_measures", columns=COLUMNS)
def measures() -> ir.Table:
    """The rows of Table 1 that summarise a number."""
    members, scores = ref("cohorts.members").filter(_.age.notnull()), ref("indices.scores")
    ages = _rows(members, "Demographics", "Age", None, (2, 1)).select(*_ROW, "person_id", value=_.age.cast("float64"))
    scores = scores.filter(_.score.notnull())
    points = _rows(scores, scores.index_name, "Score", None, (4, 1))
    rows = ibis.union(ages, points.select(*_ROW, "person_id", value=_.score.cast("float64")))
    return rows.group_by(*_ROW).aggregate(
        entries=_.count(),
        persons=_.person_id.nunique(),
        # Sums of doubles depend on the order in which threads add them, in the last digits.
        mean=_.value.mean().round(6),
        sd=_.value.std().round(6),
        q1=_.value.quantile(0.25),
        median=_.value.quantile(0.5),
        q3=_.value.quantile(0.75),
    )


@model(
    "cohorts.table1",
    stored=True,
    columns={
        "position": "The row's place in the cohort's table, from 1.",
        "cohort_entries": "All entries of the cohort.",
        "percent": "entries as a percentage of cohort_entries; null for a measure.",
        "definition": "On an index's Score row: its look-back, weights, and what it counts and leaves out.",
    },
)
def table1() -> ir.Table:
    """Each cohort at entry. A category or condition that no entry has is not listed."""
    counted, measured, settings = ref("work.cohort_levels"), ref("work.cohort_measures"), ref("indices.settings")
    statistics = ("mean", "sd", "q1", "median", "q3")
    rows = ibis.union(counted.mutate(**dict.fromkeys(statistics, ibis.null().cast("float64"))), measured)
    scored = [rows.cohort == settings.cohort, rows.section == settings.index_name, rows.section_order == 4]
    rows = rows.left_join(settings, scored).select(
        *(rows[name] for name in rows.columns if name != "section"),
        section=settings.index_title.coalesce(rows.section),
        description=(rows.characteristic == "Score").ifelse(settings.description, None),
    )
    order = ["section_order", "section", "row_order", "characteristic", "level"]
    total = rows.entries.max().over(group_by="cohort")
    return rows.select(
        "cohort",
        (ibis.row_number().over(group_by="cohort", order_by=order) + 1).name("position"),
        "section",
        "characteristic",
        "level",
        "entries",
        "persons",
        total.name("cohort_entries"),
        rows["mean"].isnull().ifelse(100 * rows.entries / total, None).name("percent"),
        *statistics,
        definition=rows.description,
    ).order_by("cohort", "position")


def spread(long: ir.Table, cohort: str, key: str, columns: Mapping[str, tuple[str, ibis.Deferred]]) -> ir.Table:
    """One row per entry: each column is a value, taken from the row whose key has a given name."""
    picked = {column: value.max(where=_[key] == name) for column, (name, value) in columns.items()}
    return long.filter(_.cohort == cohort).group_by("entry_key").aggregate(**picked)


def analysis(cohort: str, parts: Sequence[tuple[ir.Table, str, Mapping[str, str]]]) -> ir.Table:
    """The cohort's entries. Each part is a table, the key that joins it, and its columns by their new names."""
    members = ref("cohorts.members").filter(_.cohort == cohort)
    joined = members
    columns = {name: members[name] for name in ("person_id", "entry", "index_date", "sex", "age")}
    for number, (table, key, names) in enumerate(parts):
        joined = joined.left_join(table, members[key] == table[key], rname=f"{{name}}__{number}")
        columns |= {new: table[old] for new, old in names.items()}
    return joined.select(**columns)
