"""The matched sets of each index code's phenotypes, and how alike the arms are."""

import ibis
import ibis.expr.types as ir

from comorbase.modeling.definitions import declare, model, ref
from comorbase.models.phenotypes.groups import INDEX_CODE
from comorbase.models.phenotypes.persons import AGE_UNITS

ARM = "smaller or larger for the two phenotypes, by their persons; control for persons without the index code."

declare(
    "work.comparison_sets",
    "The matched sets, on integer keys.",
    index_code=INDEX_CODE,
    set_id="INTEGER The matched set's number within its index code, from 1.",
    place="INTEGER The person's number within the index code, from 0: set by set, and arm by arm within a set.",
    person_key="INTEGER The person's number in store.persons.",
    arm=f"VARCHAR {ARM}",
)


@model("work.comparison_arms", columns={"arm": ARM})
def arms() -> ir.Table:
    """Everyone who may be matched, for each index code with two phenotypes."""
    found, having = ref("phenotypes.groups"), ref("work.comparison_holders")
    compared = found.filter(found.arm.notnull())
    placed = having.join(compared, ["index_code", "cluster"])
    persons = ref("work.phenotype_persons")
    everyone = compared.select("index_code").distinct().cross_join(persons.filter(persons.studied).select("person_key"))
    controls = everyone.anti_join(having, ["index_code", "person_key"])
    return placed.select("index_code", "person_key", "arm").union(controls.mutate(arm=ibis.literal("control")))


@model("phenotypes.matches", columns={"cluster": "The person's phenotype; null for a control."})
def matches() -> ir.Table:
    """The matched sets: one person of the smaller phenotype, with persons of the larger one and controls."""
    sets = ref("work.comparison_sets").join(ref("work.phenotype_entrants"), "person_key")
    joined = sets.left_join(ref("phenotypes.groups"), ["index_code", "arm"])
    return joined.select("index_code", "set_id", "person_id", "arm", "cluster")


MEANS = ("age", "year", "stays", "categories", "hospital_days")


@model("work.comparison_stages", columns={"stage": "before or after matching."})
def stages() -> ir.Table:
    """The persons of each arm before and after matching, with what describes them."""
    before, after = (
        ref(source).select("index_code", "arm", "person_key", stage=ibis.literal(stage))
        for stage, source in (("before", "work.comparison_arms"), ("after", "work.comparison_sets"))
    )
    found = before.union(after).alias("staged").join(ref("work.phenotype_persons"), "person_key")
    return found.select("index_code", "stage", "arm", "sex", "region", *MEANS)


@model("work.comparison_cells", stored=True, columns={"persons": "Number of persons."})
def cells() -> ir.Table:
    """The persons of each arm, by sex and region."""
    keys = ["index_code", "stage", "arm", "sex", "region"]
    return ref("work.comparison_stages").group_by(keys).aggregate(persons=ibis._.count())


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
    "variable": "age, year, sex, region; or the feature period's stays, categories of diagnosis or hospital_days.",
    "level": "The sex or region; null for the other variables.",
    "persons": "Persons of the arm; for a mean, those who have a value.",
    "cases": "Persons of the arm who have this sex or region; null for the other variables.",
    "mean": "The mean, or the share with this sex or region.",
    "sd": "Its standard deviation.",
}


@model("work.comparison_means", columns=MOMENTS)
def means() -> ir.Table:
    """The mean and spread of each number in each arm."""
    found, keys = ref("work.comparison_stages"), ["index_code", "stage", "arm", "variable"]
    found = found.mutate(variable=ibis.literal(list(MEANS)).unnest()).alias("by_variable")
    # Whole numbers add up to the same total in any order; floats do not.
    numbers = ((name, (found.age * AGE_UNITS).round() if name == "age" else found[name]) for name in MEANS)
    found = found.select(*keys, value=found.variable.cases(*((name, n.cast("int64")) for name, n in numbers)))
    found = found.filter(found.value.notnull()).alias("known")
    sums = found.group_by(keys).aggregate(
        persons=found.count(),
        total=found.value.sum().cast("float64"),
        squares=(found.value * found.value).sum().cast("float64"),
    )
    scale = (sums.variable == "age").ifelse(AGE_UNITS, 1)
    variance = ibis.greatest(sums.squares - sums.total * sums.total / sums.persons, 0) / (sums.persons - 1).nullif(0)
    return sums.select(
        *keys,
        level=ibis.null("string"),
        persons=sums.persons,
        cases=ibis.null("int64"),
        mean=sums.total / sums.persons / scale,
        sd=variance.sqrt() / scale,
    )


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
    """How alike the arms are, before and after matching. Stays, categories and days are not matched on."""
    found = ref("work.comparison_means").union(ref("work.comparison_shares")).alias("moments")
    keys = [found.index_code, found.stage, found.variable, found.level]
    mean, sd = (
        (found.arm == "smaller").ifelse(value, ibis.null()).max().over(group_by=keys)
        for value in (found["mean"], found.sd)
    )
    difference = (found["mean"] - mean) / ((found.sd**2 + sd**2) / 2).sqrt().nullif(0)
    return found.mutate(standardised_difference=(found["mean"] == mean).ifelse(0.0, difference))
