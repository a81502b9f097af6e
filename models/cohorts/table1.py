"""Each cohort at entry: Table 1, and one row per entry for analysis elsewhere."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import model, ref
from comorbase.models.indices.scores import band, band_order
from comorbase.models.shared.expressions import age_band

FACT = {
    "section": "Size, Demographics, Covariates, or the title of a comorbidity index.",
    "characteristic": "What is described.",
    "level": "The category that is counted; null for a measure or a total.",
    "section_order": "The section's place in the table.",
    "row_order": "The characteristic's place in its section.",
    "counts": "Whether the entry counts in the row.",
    "value": "The entry's value, where the row is a measure.",
}
COLUMNS = FACT | {
    "entries": "Entries in this category, or with a value of this measure.",
    "persons": "Persons behind those entries.",
    "mean": "Mean of the measure over the entries.",
    "sd": "Its sample standard deviation.",
    "q1": "Its first quartile.",
    "median": "Its median.",
    "q3": "Its third quartile.",
    "position": "The row's place in the cohort's table, from 1.",
    "cohort_entries": "All entries of the cohort.",
    "percent": "entries as a percentage of cohort_entries; null for a measure.",
    "definition": "On an index's Score row: its look-back, weights, and what it counts and leaves out.",
    "title": "The section as it is shown.",
}
ROW = ("section", "characteristic", "level", "section_order", "row_order")
STATISTICS = ("mean", "sd", "q1", "median", "q3")
Text: TypeAlias = ir.Value | str | None


def facts(
    entries: ir.Table,
    section: Text,
    name: Text,
    order: tuple[int, int],
    level: Text = None,
    value: ir.Value | None = None,
    counts: ir.Value | None = None,
) -> ir.Table:
    """What each entry gives to one row of Table 1: a level or a value. Entries have cohort, entry_key and person_id."""

    def text(value: Text) -> ir.Value:
        return value if isinstance(value, ir.Value) else ibis.literal(value, "string")

    return (entries if value is None else entries.filter(value.notnull())).select(
        "cohort",
        "entry_key",
        "person_id",
        section=text(section),
        characteristic=text(name),
        level=text(level),
        section_order=ibis.literal(order[0], "int32"),
        row_order=ibis.literal(order[1], "int32"),
        counts=ibis.literal(True) if counts is None else counts,
        value=(ibis.null() if value is None else value).cast("float64"),
    )


@model("work.cohort_repeated_entries")
def repeated_entries() -> ir.Table:
    """The entries whose person has another in the cohort."""
    members = ref("cohorts.members")
    repeated = members.group_by("cohort", "person_key").aggregate(entries=_.count()).filter(_.entries > 1)
    return members.semi_join(repeated, ["cohort", "person_key"]).select("entry_key")


def summarised(rows: ir.Table, *by: str) -> ir.Table:
    """Rows of Table 1 from `facts`, for each group of these columns."""
    # Telling persons apart costs more than all the rest, and is needed only for those with several entries.
    repeats = rows.counts & rows.entry_key.isin(ref("work.cohort_repeated_entries").entry_key)
    rows = rows.mutate(repeater=repeats.ifelse(rows.person_id, None))
    return rows.group_by(*by, *ROW).aggregate(
        entries=_.count(where=_.counts),
        persons=_.count(where=_.counts) - _.repeater.count() + _.repeater.nunique(),
        # Sums of doubles depend on the order in which threads add them, in the last digits.
        mean=_.value.mean().round(6),
        sd=_.value.std().round(6),
        q1=_.value.quantile(0.25),
        median=_.value.quantile(0.5),
        q3=_.value.quantile(0.75),
    )


@model("work.cohort_demographics", columns=FACT)
def demographics() -> ir.Table:
    """Each entry in the rows of Table 1 on size, age and sex."""
    members = ref("cohorts.members")
    return ibis.union(
        facts(members, "Size", "Entries", (1, 1)),
        facts(members, "Demographics", "Age", (2, 1), value=members.age),
        facts(members, "Demographics", "Age group", (2, 2), age_band(members.age).fill_null("unknown")),
        facts(members, "Demographics", "Sex", (2, 3), members.sex.fill_null("unknown")),
    )


@model("work.cohort_regions_and_years", columns=FACT)
def regions_and_years() -> ir.Table:
    """Each entry in the rows on regions and years of entry, where the source has them."""
    members, persons = ref("cohorts.members"), ref("store.persons")
    dated = members.filter(ref("store.source").calendar.max().as_scalar() == "shared")
    placed = members.join(persons, "person_key").select("cohort", "entry_key", members.person_id, persons.region)
    placed = placed.filter(persons.region.count().as_scalar() > 0)
    return ibis.union(
        facts(placed, "Demographics", "Region", (2, 4), placed.region.fill_null("unknown")),
        facts(dated, "Demographics", "Year of entry", (2, 5), dated.index_date.year().cast("string")),
    )


@model("work.cohort_score_groups", columns={"score_group": "The range that holds the score."})
def score_groups() -> ir.Table:
    """Each score with its group. Where some weight is a fraction, the groups' names leave no gap between them."""
    weights = ref("indices.weights").filter(_.weight != _.weight.floor()).select("index_name", "weights").distinct()
    broken = ref("indices.settings").join(weights, ["index_name", "weights"]).select("cohort", "index_name", "weights")
    scores = ref("indices.scores").left_join(broken, ["cohort", "index_name"])

    def group(*names: str) -> ir.Value:
        below = ((scores.score <= limit, name) for limit, name in zip((0, 2, 4), names, strict=False))
        return ibis.cases(*below, (scores.score > 4, names[-1]), else_="unknown")

    whole, fractional = (
        group("0 or less", "1-2", "3-4", "5+"),
        group("0 or less", "over 0 to 2", "over 2 to 4", "over 4"),
    )
    named = band(scores).coalesce(scores.weights.isnull().ifelse(whole, fractional))
    return scores.select("cohort", "entry_key", "person_id", "index_name", "score", score_group=named)


@model("work.cohort_comorbidity", columns=FACT)
def comorbidity() -> ir.Table:
    """Each entry in the rows on covariates, and on each index's scores and conditions."""
    scores, conditions, rules = ref("work.cohort_score_groups"), ref("indices.conditions"), ref("cohorts.covariates")
    return ibis.union(
        facts(rules, "Covariates", rules.covariate, (3, 1), "yes", counts=rules.present),
        facts(scores, scores.index_name, "Score", (4, 1), value=scores.score),
        facts(scores, scores.index_name, "Score group", (4, 2), scores.score_group),
        facts(conditions, conditions.index_name, "Condition", (4, 3), conditions.title),
    )


@model("work.cohort_facts")
def all_facts() -> ir.Table:
    """Each entry in each row of Table 1."""
    return ibis.union(*(ref(f"work.cohort_{part}") for part in ("demographics", "regions_and_years", "comorbidity")))


@model("work.cohort_table1", stored=True, columns=COLUMNS)
def rows_in_order() -> ir.Table:
    """The rows of Table 1, with an index's name as its section."""
    rows, settings = summarised(ref("work.cohort_facts"), "cohort").alias("summaries"), ref("indices.settings")
    scored = [rows.cohort == settings.cohort, rows.section == settings.index_name, rows.section_order == 4]
    rows = rows.left_join(settings, scored).select(
        rows,
        title=settings.index_title.coalesce(rows.section),
        definition=(rows.characteristic == "Score").ifelse(settings.description, None),
    )
    order = ["section_order", "title", "section", "row_order", "characteristic", band_order(rows.level), "level"]
    return rows.mutate(
        position=ibis.row_number().over(group_by="cohort", order_by=order) + 1,
        cohort_entries=rows.entries.max().over(group_by="cohort"),
    )


@model("cohorts.table1", stored=True, columns=COLUMNS)
def table1() -> ir.Table:
    """Each cohort at entry. A category or condition that no entry has is not listed."""
    percent = _["mean"].isnull().ifelse(100 * _.entries / _.cohort_entries, None)
    rows = ref("work.cohort_table1").mutate(section=_.title, percent=percent)
    shown = ("section", "characteristic", "level", "entries", "persons", "cohort_entries", "percent", *STATISTICS)
    return rows.select("cohort", "position", *shown, "definition").order_by("cohort", "position")


BY_STRATUM = COLUMNS | {
    "stratum_entries": "All entries of the stratum.",
    "percent": "entries as a percentage of stratum_entries; null for a measure.",
    "standardised_difference": "The stratum's mean or share less that of the rest of the cohort, over the root of "
    "the mean of their variances. Null where there is no rest, or neither varies.",
    "all_entries": "entries, in the whole cohort.",
    "all_mean": "mean, in the whole cohort.",
    "all_sd": "sd, in the whole cohort.",
    "share": "entries over stratum_entries.",
    "rest_share": "The same in the rest of the cohort.",
    "rest_mean": "mean, in the rest of the cohort.",
    "others": "entries, in the rest of the cohort.",
    "is_measure": "Whether the row summarises a number.",
}


@model("work.cohort_strata_rows", columns=BY_STRATUM)
def strata_rows() -> ir.Table:
    """Each row of Table 1 in each stratum, beside the whole cohort's."""
    strata, whole = ref("cohorts.strata"), ref("work.cohort_table1")
    own = summarised(ref("work.cohort_facts").join(strata, ["cohort", "entry_key"]), "cohort", "stratum")
    sizes = strata.group_by("cohort", "variable", "stratum").aggregate(stratum_entries=_.count())
    same_row = [whole[name].identical_to(own[name]) for name in ("cohort", *ROW)]
    return (
        whole.join(sizes, "cohort")
        .left_join(own, [sizes.stratum == own.stratum, *same_row], rname="{name}_2")
        .select(
            *(sizes[name] for name in sizes.columns),
            *(whole[name] for name in ("position", "characteristic", "level", "cohort_entries")),
            *(own[name] for name in STATISTICS),
            section=whole.title,
            entries=own.entries.fill_null(0),
            persons=own.persons.fill_null(0),
            is_measure=whole["mean"].notnull(),
            **{f"all_{name}": whole[name] for name in ("entries", "mean", "sd")},
        )
    )


@model("work.cohort_strata_and_rest", columns=BY_STRATUM)
def strata_and_rest() -> ir.Table:
    """The same rows, beside the rest of the cohort."""
    t = ref("work.cohort_strata_rows")
    others = (t.all_entries - t.entries).nullif(0)
    return t.mutate(
        share=t.entries / t.stratum_entries,
        rest_share=(t.all_entries - t.entries) / (t.cohort_entries - t.stratum_entries).nullif(0),
        rest_mean=(t.all_entries * t.all_mean - t.entries * t["mean"]) / others,
        others=others,
    )


@model("cohorts.table1_strata", stored=True, columns=BY_STRATUM)
def table1_strata() -> ir.Table:
    """Table 1 within each stratum, with standardised differences from the rest of the cohort."""
    t = ref("work.cohort_strata_and_rest")
    between = t.entries * t.others / t.all_entries * (t["mean"] - t.rest_mean) ** 2
    squares = (t.all_entries - 1) * t.all_sd**2 - (t.entries - 1) * t.sd**2 - between
    t = t.mutate(
        apart=t.is_measure.ifelse(t["mean"] - t.rest_mean, t.share - t.rest_share),
        variance=t.is_measure.ifelse(
            t.sd**2 + squares / (t.others - 1).nullif(0), t.share * (1 - t.share) + t.rest_share * (1 - t.rest_share)
        ),
    ).alias("differences")
    varies = t.variance > t.is_measure.ifelse(1e-4 * t.all_sd**2, 0)
    return t.select(
        *("cohort", "variable", "stratum", "position", "section", "characteristic", "level"),
        *("entries", "persons", "stratum_entries"),
        t.is_measure.ifelse(ibis.null(), 100 * t.share).name("percent"),
        *STATISTICS,
        standardised_difference=varies.ifelse(t.apart / (t.variance.abs() / 2).sqrt(), None).round(6),
    ).order_by("cohort", "variable", "stratum", "position")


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
