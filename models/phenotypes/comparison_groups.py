"""The phenotypes of each index code, their matched sets, and how alike the arms are."""

import ibis
import ibis.expr.types as ir

from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.modeling.definitions import declare, declare_settings, model, ref
from comorbase.models.shared.expressions import days_between

INDEX_CODE = "VARCHAR The disease whose phenotypes are compared: a category, a range or the name of a code list."
ARM = "smaller or larger for the two phenotypes, by their persons; control for persons without the index code."
AGE_UNITS = 12 * 31
"""A year of 12 months of 31 days: whole years apart are then a fixed distance, with or without leap days."""

declare_settings(
    "settings.comparison",
    "How the matched sets are followed. One row, or none if the analysis is off.",
    Phenotypes,
    "follow_up_end",
)

declare(
    "settings.index_codes",
    "The categories of each index code of the matched comparison.",
    index_code=INDEX_CODE,
    title="VARCHAR What the index code stands for.",
    category="VARCHAR A diagnosis category that counts as the index code.",
)

declare(
    "work.comparison_sets",
    "The matched sets, on integer keys.",
    index_code=INDEX_CODE,
    set_id="INTEGER The matched set's number within its index code, from 1.",
    place="INTEGER The person's number within the index code, from 0: set by set, and arm by arm within a set.",
    person_key="INTEGER The person's number in store.persons.",
    arm=f"VARCHAR {ARM}",
)


@model("work.comparison_candidates", columns={"persons": "Persons with a clustered feature that holds the category."})
def candidates() -> ir.Table:
    """The categories that fall in several clusters."""
    found = ref("phenotypes.code_clusters")
    several = found.filter(found.clusters > 1)
    return several.group_by("category").aggregate(persons=several.persons.sum())


@model("work.comparison_features")
def index_features() -> ir.Table:
    """The features that hold each index code."""
    held = ref("settings.index_codes").join(ref("phenotypes.feature_items"), "category")
    return (
        held.join(ref("phenotypes.clusters"), "feature_key").select("index_code", "feature_key", "cluster").distinct()
    )


@model(
    "work.comparison_holders",
    stored=True,
    columns={"feature_key": "The person's first feature that holds the index code; null if none does."},
)
def holders() -> ir.Table:
    """The persons of the cohort who have each index code in the feature period."""
    held = ref("work.phenotype_holdings")
    items = ref("settings.index_codes").join(ref("phenotypes.items"), "category").select("index_code", "item_key")
    having = held.filter(held.in_features).join(items, "item_key").select("index_code", "person_key").distinct()
    assigned = ref("work.phenotype_person_features").join(ref("work.comparison_features"), "feature_key")
    first = assigned.group_by("index_code", "person_key").aggregate(feature_key=assigned.feature_key.min())
    return having.left_join(first, ["index_code", "person_key"]).select("index_code", "person_key", "feature_key")


@model("phenotypes.members")
def members() -> ir.Table:
    """Each person's phenotype of each index code: the cluster of their first feature that holds the code."""
    placed = ref("work.comparison_holders").join(ref("phenotypes.clusters"), "feature_key")
    return placed.join(ref("phenotypes.cohort"), "person_key").select("index_code", "person_id", "cluster", "feature")


@model(
    "phenotypes.groups",
    stored=True,
    columns={
        "title": "What the index code stands for.",
        "cluster": "The cluster; -1 for features with no edge; null for persons with no feature of the code.",
        "features": "Features of the cluster that hold the index code.",
        "persons": "Persons with the index code in the feature period who belong to this cluster.",
        "arm": "smaller or larger for the two clusters that are compared; null for the others.",
    },
)
def groups() -> ir.Table:
    """The phenotypes of each index code. The two with the most of its features are compared."""
    features, names = ref("work.comparison_features"), ref("phenotypes.cluster_summary")
    placed = ref("work.comparison_holders").left_join(ref("phenotypes.clusters"), "feature_key")
    sizes = placed.group_by("index_code", "cluster").aggregate(persons=ibis._.count())
    counts = features.group_by("index_code", "cluster").aggregate(features=features.count())
    found = sizes.left_join(counts, ["index_code", "cluster"]).select(
        *sizes.columns, counts.features.fill_null(0).name("features")
    )
    clustered = found.cluster.fill_null(-1) >= 0
    order = [clustered.desc(), found.features.desc(), found.persons.desc(), found.cluster]
    ranked = found.mutate(
        compared=(ibis.row_number().over(group_by=found.index_code, order_by=order) < 2)
        & (clustered.cast("int32").sum().over(group_by=found.index_code) > 1)
    )
    by_size = ibis.row_number().over(
        group_by=[ranked.index_code, ranked.compared], order_by=[ranked.persons, ranked.features, ranked.cluster]
    )
    armed = ranked.mutate(arm=ranked.compared.ifelse((by_size == 0).ifelse("smaller", "larger"), ibis.null()))
    titles = ref("settings.index_codes").select("index_code", "title").distinct()
    joined = armed.join(titles, "index_code").left_join(names, armed.cluster == names.cluster)
    return joined.select("index_code", "title", armed.cluster, "label", "name", armed.features, armed.persons, "arm")


def _age_units(day: ir.DateValue) -> ir.IntegerValue:
    return day.year().cast("int32") * AGE_UNITS + day.month().cast("int32") * 31 + day.day()


@model(
    "work.comparison_persons",
    stored=True,
    columns={
        "age": "Age in years, with its fraction, when the target period starts; without dates, at the first stay.",
        "categories": "Diagnosis categories that the person has in the feature period.",
        "hospital_days": "Nights of the person's stays in the feature period; null without dates.",
        "observed_days": "Days from the first stay of the target period to the last day on which diagnoses count.",
        "followed_days": "Days from the first stay of the target period to the last day on which a death counts.",
        "died": "Whether the person died on that last day.",
    },
)
def persons() -> ir.Table:
    """What the persons of the cohort are matched and described by, and how long they are followed."""
    cohort, people, settings = ref("phenotypes.cohort"), ref("store.persons"), ref("settings.comparison")
    stays, held = ref("store.stays"), ref("work.phenotype_holdings")
    early = stays.join(
        cohort, ["person_key", stays.end_date >= cohort.feature_start, stays.end_date < cohort.target_start]
    )
    nights = (
        early.group_by("person_key")
        .aggregate(hospital_days=days_between(early.start_date, early.end_date).sum().cast("int32"))
        .alias("nights")
    )
    items = held.filter(held.in_features).join(ref("phenotypes.items"), "item_key")
    counts = items.group_by("person_key").aggregate(categories=items.category.nunique()).alias("diagnosed")
    first = stays.filter(stays.sequence == 1).select("person_key", day=stays.start_date.coalesce(stays.end_date))
    first = first.alias("first_stays")
    joined = (
        cohort.join(people, "person_key")
        .left_join(first, "person_key", rname="{name}_first")
        .cross_join(settings)
        .left_join(nights, cohort.person_key == nights.person_key, rname="{name}_nights")
        .left_join(counts, cohort.person_key == counts.person_key, rname="{name}_counts")
    )
    limit = days_between(cohort.first_target_stay, settings.follow_up_end) - 1

    def days_to(day: ir.DateValue) -> ir.IntegerValue:
        days = days_between(cohort.first_target_stay, day)
        return (limit < days).ifelse(limit, days).cast("int32")

    since_first_stay = (_age_units(cohort.target_start) - _age_units(first.day)).fill_null(0)
    age = (_age_units(cohort.target_start) - _age_units(people.birth_date)).coalesce(
        people.age * AGE_UNITS + since_first_stay
    )
    followed = days_to(people.followed_to)
    return joined.select(
        cohort.person_key,
        people.sex,
        people.region,
        age=age / AGE_UNITS,
        categories=counts.categories.fill_null(0).cast("int32"),
        hospital_days=nights.hospital_days,
        observed_days=days_to(people.observed_to),
        followed_days=followed,
        died=(days_between(cohort.first_target_stay, people.death_date) <= followed).fill_null(False),
    )


@model("work.comparison_arms", columns={"arm": ARM})
def arms() -> ir.Table:
    """Everyone who may be matched, for each index code with two phenotypes."""
    found, having = ref("phenotypes.groups"), ref("work.comparison_holders")
    compared = found.filter(found.arm.notnull())
    placed = having.join(ref("phenotypes.clusters"), "feature_key").join(compared, ["index_code", "cluster"])
    everyone = compared.select("index_code").distinct().cross_join(ref("phenotypes.cohort").select("person_key"))
    controls = everyone.anti_join(having, ["index_code", "person_key"])
    return placed.select("index_code", "person_key", "arm").union(controls.mutate(arm=ibis.literal("control")))


@model("phenotypes.matches", columns={"cluster": "The person's phenotype; null for a control."})
def matches() -> ir.Table:
    """The matched sets: one person of the smaller phenotype, with persons of the larger one and controls."""
    sets = ref("work.comparison_sets").join(ref("phenotypes.cohort"), "person_key")
    joined = sets.left_join(ref("phenotypes.groups"), ["index_code", "arm"])
    return joined.select("index_code", "set_id", "person_id", "arm", "cluster")


MEANS = ("age", "categories", "hospital_days")


@model(
    "work.comparison_cells",
    stored=True,
    columns={"stage": "before or after matching.", "persons": "Number of persons."}
    | {
        f"{name}_{part}": f"The {part} behind the mean of {name}."
        for name in MEANS
        for part in ("count", "sum", "squares")
    },
)
def cells() -> ir.Table:
    """The sums behind the balance table, by sex and region."""

    def summed(stage: str, source: str) -> ir.Table:
        found = ref(source).join(ref("work.comparison_persons"), "person_key")
        sums: dict[str, ir.Value] = {}
        for name in MEANS:
            # Whole numbers add up to the same total in any order; floats do not.
            scale = AGE_UNITS if name == "age" else 1
            value = (found[name] * scale).round().cast("int64")
            sums |= {
                f"{name}_count": value.count(),
                f"{name}_sum": value.sum().cast("int64"),
                f"{name}_squares": (value * value).sum().cast("int64"),
            }
        grouped = found.group_by("index_code", "arm", "sex", "region").aggregate(persons=ibis._.count(), **sums)
        return grouped.mutate(stage=ibis.literal(stage))

    return summed("before", "work.comparison_arms").union(summed("after", "work.comparison_sets"))


@model(
    "phenotypes.matching",
    stored=True,
    columns={
        "cluster": "The arm's phenotype; null for controls.",
        "persons": "Persons of the arm before matching.",
        "matched": "Those of them who are in a matched set.",
        "left_out": "Those who are not. In the smaller arm, the persons for whom too few matches were left.",
        "per_set": "The arm's ratio in each set. It is below the setting where the sizes cannot give that.",
    },
)
def matching() -> ir.Table:
    """How many persons of each arm were matched and left out."""
    found = ref("work.comparison_cells")
    sizes = found.group_by("index_code", "arm").aggregate(
        persons=found.persons.sum(where=found.stage == "before").cast("int64"),
        matched=found.persons.sum(where=found.stage == "after").fill_null(0).cast("int64"),
    )
    sets = (sizes.arm == "smaller").ifelse(sizes.matched, 0).max().over(group_by=sizes.index_code)
    counted = sizes.mutate(
        left_out=sizes.persons - sizes.matched, per_set=(sizes.matched / sets.nullif(0)).cast("int32")
    )
    joined = counted.left_join(
        ref("phenotypes.groups").select("index_code", "arm", "cluster", "label"), ["index_code", "arm"]
    )
    return joined.select("index_code", "arm", "cluster", "label", "persons", "matched", "left_out", "per_set")


MOMENTS = {
    "variable": "age, categories (diagnosis categories in the feature period), hospital_days, sex or region.",
    "level": "The sex or region; null for the other variables.",
    "persons": "Persons of the arm; for a mean, those who have a value.",
    "cases": "Persons of the arm who have this sex or region; null for the other variables.",
    "mean": "The mean, or the share with this sex or region.",
    "sd": "Its standard deviation.",
}


@model("work.comparison_means", columns=MOMENTS)
def means() -> ir.Table:
    """The mean and spread of each number in each arm."""
    found, keys = ref("work.comparison_cells"), ["index_code", "stage", "arm"]
    parts = []
    for name in MEANS:
        sums = (
            found.group_by(keys)
            .aggregate(**{part: found[f"{name}_{part}"].sum().cast("float64") for part in ("count", "sum", "squares")})
            .alias(f"{name}_sums")
        )
        count, total, scale = sums["count"], sums["sum"], AGE_UNITS if name == "age" else 1
        variance = ibis.greatest(sums.squares - total * total / count, 0) / (count - 1).nullif(0)
        parts.append(
            sums.filter(count > 0).select(
                *keys,
                variable=ibis.literal(name),
                level=ibis.null("string"),
                persons=count.cast("int64"),
                cases=ibis.null("int64"),
                mean=total / count / scale,
                sd=variance.sqrt() / scale,
            )
        )
    return ibis.union(*parts)


@model("work.comparison_shares", columns=MOMENTS)
def shares() -> ir.Table:
    """The share of each sex and region in each arm."""
    found, keys = ref("work.comparison_cells"), ["index_code", "stage", "arm"]
    parts = []
    for name in ("sex", "region"):
        levels = found.filter(found[name].notnull()).select("index_code", level=found[name]).distinct()
        joined = found.join(levels.alias(f"{name}_levels"), "index_code")
        sums = (
            joined.group_by(*keys, "level")
            .aggregate(
                persons=joined.persons.sum().cast("int64"),
                cases=joined.persons.sum(where=joined[name] == joined.level).fill_null(0).cast("int64"),
            )
            .alias(f"{name}_counts")
        )
        share = sums.cases / sums.persons
        sums = sums.mutate(variable=ibis.literal(name), mean=share, sd=(share * (1 - share)).sqrt())
        parts.append(sums.select(*keys, *MOMENTS))
    return ibis.union(*parts)


@model(
    "phenotypes.balance",
    stored=True,
    columns={
        "standardised_difference": "The arm's mean less that of the smaller arm, over the root of their mean variance. "
        "Within 0.1 of 0 is usually called balanced."
    },
)
def balance() -> ir.Table:
    """How alike the arms are, before and after matching. Only age, sex and region are matched on."""
    found = ref("work.comparison_means").union(ref("work.comparison_shares")).alias("moments")
    keys = [found.index_code, found.stage, found.variable, found.level]
    mean, sd = (
        (found.arm == "smaller").ifelse(value, ibis.null()).max().over(group_by=keys)
        for value in (found["mean"], found.sd)
    )
    difference = (found["mean"] - mean) / ((found.sd**2 + sd**2) / 2).sqrt().nullif(0)
    return found.mutate(standardised_difference=(found["mean"] == mean).ifelse(0.0, difference))
