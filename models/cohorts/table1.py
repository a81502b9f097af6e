"""Each cohort at entry: Table 1, and one row per entry for analysis elsewhere."""

from collections.abc import Mapping, Sequence

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import model, ref
from comorbase.models.shared.expressions import age_band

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


@model("work.cohort_demographics", columns=COLUMNS)
def demographics() -> ir.Table:
    """The rows of Table 1 that count all entries, and those of each age group and sex."""
    members = ref("cohorts.members")
    return ibis.union(
        _counted(_rows(members, "Size", "Entries", None, (1, 1))),
        _counted(_rows(members, "Demographics", "Age group", age_band(members.age).fill_null("unknown"), (2, 2))),
        _counted(_rows(members, "Demographics", "Sex", members.sex.fill_null("unknown"), (2, 3))),
    )


@model("work.cohort_regions_and_years", columns=COLUMNS)
def regions_and_years() -> ir.Table:
    """The rows of Table 1 that count regions and years of entry, where the source has them."""
    members, persons = ref("cohorts.members"), ref("store.persons")
    dated = members.filter(ref("store.source").calendar.max().as_scalar() == "shared")
    placed = members.join(persons, "person_key").select(members.cohort, members.person_id, persons.region)
    placed = placed.filter(persons.region.count().as_scalar() > 0)
    return ibis.union(
        _counted(_rows(placed, "Demographics", "Region", placed.region.fill_null("unknown"), (2, 4))),
        _counted(_rows(dated, "Demographics", "Year of entry", dated.index_date.year().cast("string"), (2, 5))),
    )


@model("work.cohort_comorbidity", columns=COLUMNS)
def comorbidity() -> ir.Table:
    """The rows of Table 1 that count covariates, and each index's score groups and conditions."""
    scores, conditions, covariates = ref("indices.scores"), ref("indices.conditions"), ref("cohorts.covariates")
    limits = {"0 or less": 0, "1-2": 2, "3-4": 4}
    score_band = ibis.cases(
        *((scores.score <= limit, band) for band, limit in limits.items()), (scores.score > 4, "5+"), else_="unknown"
    )
    met = _rows(covariates, "Covariates", covariates.covariate, ibis.literal("yes"), (3, 1))
    return ibis.union(
        _counted(met, met.present),
        _counted(_rows(scores, scores.index_name, "Score group", score_band, (4, 2))),
        _counted(_rows(conditions, conditions.index_name, "Condition", conditions.title, (4, 3))),
    )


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
    parts = (ref(f"work.cohort_{part}") for part in ("demographics", "regions_and_years", "comorbidity"))
    counted, measured, settings = (
        ibis.union(*parts).alias("counted"),
        ref("work.cohort_measures"),
        ref("indices.settings"),
    )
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
