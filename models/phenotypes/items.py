"""The diagnoses that each person has in the periods, and those that are predicted."""

import ibis
import ibis.expr.types as ir

from comorbase.modeling.definitions import model, ref
from comorbase.models.phenotypes.cohort import within


@model(
    "work.phenotype_categories",
    columns={"category": "The diagnosis category.", "category_key": "The category's number, from 0 by name."},
)
def categories() -> ir.Table:
    """The categories of each code, numbered. A code that the crosswalk does not map has none."""
    codes = ref("work.code_categories")
    number = ibis.dense_rank().over(order_by=codes.category)
    return codes.select("code_key", "category", category_key=number.cast("int32"))


@model("work.phenotype_category_keys", stored=True)
def category_keys() -> ir.Table:
    """The categories of the data, numbered."""
    found = ref("work.phenotype_categories").cross_join(ref("settings.phenotype_periods").select("periods"))
    return found.select("category_key", "category").distinct()


@model("work.phenotype_feature_stays")
def feature_stays() -> ir.Table:
    """The stays that give the features, where periods go by the order of stays."""
    stays, settings = ref("store.stays"), ref("settings.phenotype_periods")
    return stays.join(settings, stays.sequence <= settings.feature_stays).select("stay_key")


@model(
    "work.phenotype_records",
    columns={
        "item_key": "The item's number in this build, rising with its name. Not stable.",
        "in_features": "Whether it was recorded in the person's feature period.",
        "in_periods": "Whether it was recorded in their feature or target period.",
        "before_target": "Whether it was recorded at any time before their target period.",
    },
)
def records() -> ir.Table:
    """The diagnoses of the persons with a stay in the feature period, as items."""
    diagnoses, persons = ref("store.diagnoses"), ref("work.phenotype_entrants")
    settings = ref("settings.phenotype_periods")
    codes, early = ref("work.phenotype_categories"), ref("work.phenotype_feature_stays")
    joined = (
        diagnoses.join(persons, diagnoses.person_key == persons.person_key)
        .join(codes, diagnoses.code_key == codes.code_key)
        .cross_join(settings)
        .left_join(early, diagnoses.stay_key == early.stay_key)
    )
    secondary = settings.has_roles & (diagnoses.role.fill_null("secondary") != "primary")
    placed = joined.select(
        diagnoses.person_key,
        diagnoses.date,
        persons.in_cohort,
        codes.category_key,
        item_key=(codes.category_key * 2 + secondary.cast("int32")).cast("int32"),
        before_target=(diagnoses.date < persons.target_start).coalesce(
            early.stay_key.notnull() | (settings.periods == "none")
        ),
        in_periods=ibis.cases(
            (settings.periods == "calendar", within(diagnoses.date, persons.feature_start, persons.target_end)),
            (settings.periods == "first_stay", diagnoses.date < persons.target_end),
            (settings.periods == "order", diagnoses.stay_key.notnull()),
            else_=True,
        ),
    )
    return placed.mutate(in_features=placed.before_target & placed.in_periods)


@model(
    "work.phenotype_onsets",
    stored=True,
    portable=True,
    columns={
        "is_new": "Whether the person first has it in the target period.",
        "first_date": "The first day on which they have it.",
    },
)
def onsets() -> ir.Table:
    """One row per person with a stay in the feature period and category that they have at any time, in any role."""
    found = ref("work.phenotype_records")
    return found.group_by("person_key", "category_key").aggregate(
        in_features=found.in_features.any(),
        before_target=found.before_target.any(),
        is_new=found.in_periods.any() & ~found.before_target.any(),
        first_date=found.date.min(),
    )


@model(
    "work.phenotype_holdings",
    stored=True,
    portable=True,
    columns={"first_date": "The first day in the two periods on which the person got it."},
)
def holdings() -> ir.Table:
    """One row per person of the cohort and item that they have by the end of the target period."""
    found = ref("work.phenotype_records")
    found = found.filter(found.in_cohort, found.in_periods)
    return found.group_by("person_key", "item_key").aggregate(
        in_features=found.in_features.any(), first_date=found.date.min()
    )


@model(
    "phenotypes.items",
    stored=True,
    portable=True,
    columns={
        "item": "A category with p for a primary or s for a secondary diagnosis; no suffix if the data have no roles.",
        "feature_persons": "Persons of the cohort who have the item in the feature period.",
        "persons": "Persons of the cohort who have the item by the end of the target period.",
    },
)
def items() -> ir.Table:
    """The items that the cohort has."""
    held, settings = ref("work.phenotype_holdings"), ref("settings.phenotype_periods")
    codes = ref("work.phenotype_category_keys")
    counts = held.group_by("item_key").aggregate(
        feature_persons=held.count(where=held.in_features), persons=held.count()
    )
    joined = counts.join(codes, counts.item_key - counts.item_key % 2 == codes.category_key * 2).cross_join(settings)
    suffix = ibis.cases((~settings.has_roles, ""), (counts.item_key % 2 == 0, "p"), else_="s")
    return joined.select(
        "item_key",
        item=codes.category.replace(" ", "_") + suffix,
        category=codes.category,
        feature_persons=counts.feature_persons,
        persons=counts.persons,
    )


@model("work.phenotype_diagnoses")
def diagnoses_by_category() -> ir.Table:
    """One row per person of the cohort and category that they have by the end of the target period, in any role."""
    held = ref("work.phenotype_holdings").join(ref("phenotypes.items"), "item_key")
    return held.group_by("person_key", "category").aggregate(
        in_features=held.in_features.any(), first_date=held.first_date.min()
    )


@model("phenotypes.person_items")
def person_items() -> ir.Table:
    """The items that each person of the cohort has by the end of the target period."""
    held = ref("work.phenotype_holdings").join(ref("phenotypes.cohort"), "person_key")
    return held.join(ref("phenotypes.items"), "item_key").select("person_id", "item", "in_features", "first_date")


@model(
    "work.phenotype_eligible",
    stored=True,
    portable=True,
    columns={"least_in_fold": "Persons with the item in the fold that has the fewest."},
)
def eligible() -> ir.Table:
    """The items that can be predicted: every fold has persons with them and persons without."""
    persons, settings = ref("phenotypes.cohort"), ref("settings.phenotype_targets")
    held = ref("work.phenotype_holdings").join(persons, "person_key").select("item_key", "fold")
    counts = held.group_by("item_key", "fold").aggregate(holders=held.count())
    sizes = persons.group_by("fold").aggregate(members=persons.count())
    mixed = counts.join(sizes, [counts.fold == sizes.fold, counts.holders < sizes.members])
    least = mixed.group_by("item_key").aggregate(least_in_fold=mixed.holders.min(), folds=mixed.count())
    return least.join(settings, "folds").select("item_key", "least_in_fold")


@model("work.phenotype_floor", columns={"fold_floor": "The fewest persons that a target must have in every fold."})
def floor() -> ir.Table:
    """The floor on targets: the highest one up to the usual that gives enough of them, and not below the lowest."""
    found, settings = ref("work.phenotype_eligible"), ref("settings.phenotype_targets")
    ranked = found.select("least_in_fold", place=ibis.row_number().over(order_by=found.least_in_fold.desc()) + 1)
    last = settings.left_join(ranked, ranked.place == settings.max_targets)
    reached = ibis.least(last.least_in_fold.fill_null(0), last.usual_floor)
    return last.select("max_targets", fold_floor=ibis.greatest(reached, last.lowest_floor))


@model(
    "phenotypes.targets",
    stored=True,
    columns={
        "target_key": "The target's number in this build, from 0 for the commonest. Not stable.",
        "target": "The item that is predicted.",
    },
)
def targets() -> ir.Table:
    """The items that the models predict: the commonest with enough persons in every fold."""
    limits = ref("work.phenotype_floor")
    found = ref("phenotypes.items").join(ref("work.phenotype_eligible"), "item_key")
    found = found.join(limits, found.least_in_fold >= limits.fold_floor)
    number = ibis.row_number().over(order_by=[found.persons.desc(), found.item_key])
    ranked = found.mutate(target_key=number.cast("int32"), target=found.item)
    return ranked.filter(ranked.target_key < ranked.max_targets).select(
        "target_key", "target", "category", "item_key", "feature_persons", "persons", "least_in_fold", "fold_floor"
    )
