"""The cohort of the phenotype analysis, its periods, and the items that each person has in them."""

import ibis
import ibis.expr.types as ir

from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.modeling.definitions import declare_settings, model, ref
from comorbase.models.shared.expressions import add_months, draw, persons_left

declare_settings(
    "settings.phenotype_periods",
    "How the phenotype analysis chooses its cohort and periods. One row, or none if the analysis is off.",
    Phenotypes,
    "washout_start feature_start target_start target_end feature_months target_months feature_stays folds",
    periods="VARCHAR calendar, first_stay or order; none where the data have no order, so all is the feature period.",
    has_roles="BOOLEAN Whether items carry a p or s for their role.",
    seed="INTEGER The study's seed.",
)

declare_settings(
    "settings.phenotype_targets",
    "How the targets are chosen. One row, or none if there is nothing to predict.",
    Phenotypes,
    "folds max_targets",
    usual_floor="INTEGER The fewest persons with a target in every fold.",
    lowest_floor="INTEGER How far that floor is lowered where it gives too few targets.",
)


def _periods(kind: str) -> ir.Table:
    settings = ref("settings.phenotype_periods")
    return settings.filter(settings.periods == kind)


def _within(day: ir.DateValue, start: ir.DateValue, end: ir.DateValue) -> ir.BooleanValue:
    return (day >= start) & (day < end)


@model("work.phenotype_first_stays", columns={"feature_start": "First day of the person's first stay."})
def first_stays() -> ir.Table:
    """Each person's own periods, where these are counted from their first stay."""
    stays = ref("store.stays")
    first = stays.filter(stays.sequence == 1).cross_join(_periods("first_stay"))
    return first.select(
        "person_key",
        feature_start=first.start_date.coalesce(first.end_date),
        target_start=add_months(first.end_date, first.feature_months),
        target_end=add_months(first.end_date, first.feature_months + first.target_months),
    )


@model("work.phenotype_stays", columns={"period": "washout, feature or target; null outside them."})
def stays_by_period() -> ir.Table:
    """The period that each stay counts in."""
    stays, settings, own = ref("store.stays"), ref("settings.phenotype_periods"), ref("work.phenotype_first_stays")
    joined = stays.cross_join(settings).left_join(own, stays.person_key == own.person_key)
    dates = {name: own[name].coalesce(settings[name]) for name in ("feature_start", "target_start", "target_end")}
    period = ibis.cases(
        (stays.sequence <= settings.feature_stays, "feature"),
        (stays.sequence > settings.feature_stays, "target"),
        (_within(stays.end_date, settings.washout_start, dates["feature_start"]), "washout"),
        (_within(stays.end_date, dates["feature_start"], dates["target_start"]), "feature"),
        (_within(stays.end_date, dates["target_start"], dates["target_end"]), "target"),
    )
    return joined.select(stays.person_key, stays.end_date, period=period)


@model(
    "work.phenotype_screening",
    columns={
        "in_washout": "Whether the person has a stay in the washout.",
        "in_feature": "Whether the person has a stay in the feature period.",
        "in_target": "Whether the person has a stay in the target period.",
        "first_target_stay": "Last day of the person's first stay in the target period.",
    },
)
def screening() -> ir.Table:
    """The periods in which each person has a stay."""
    stays = ref("work.phenotype_stays")
    stays = stays.filter(stays.period.notnull())
    return stays.group_by("person_key").aggregate(
        **{f"in_{period}": (stays.period == period).any() for period in ("washout", "feature", "target")},
        first_target_stay=(stays.period == "target").ifelse(stays.end_date, ibis.null()).min(),
    )


@model("work.phenotype_rules", columns={"rules_met": "How many of the cohort's three rules the person meets in turn."})
def rules() -> ir.Table:
    """How far each person gets through the cohort's rules."""
    persons, settings, seen = ref("store.persons"), ref("settings.phenotype_periods"), ref("work.phenotype_screening")
    rules_met = ibis.cases(
        (settings.periods == "none", 3),
        (seen.in_washout, 0),
        (~seen.in_feature.fill_null(False), 1),
        (~seen.in_target, 2),
        else_=3,
    )
    joined = persons.cross_join(settings).left_join(seen, persons.person_key == seen.person_key)
    return joined.select(persons.person_key, persons.person_id, seen.first_target_stay, rules_met=rules_met)


@model(
    "phenotypes.cohort",
    stored=True,
    portable=True,
    columns={
        "feature_start": "First day of the person's feature period; null where periods go by the order of stays.",
        "fold": "The person's fold in the cross-validation, from 0.",
    },
)
def cohort() -> ir.Table:
    """The persons with no stay in the washout, one in the feature period and one in the target period."""
    persons, settings, own = (
        ref("work.phenotype_rules"),
        ref("settings.phenotype_periods"),
        ref("work.phenotype_first_stays"),
    )
    persons = persons.filter(persons.rules_met == 3)
    joined = persons.cross_join(settings).left_join(own, persons.person_key == own.person_key)
    chosen = joined.select(
        persons.person_key,
        persons.person_id,
        *(own[name].coalesce(settings[name]).name(name) for name in ("feature_start", "target_start", "target_end")),
        persons.first_target_stay,
        settings.folds,
        draw=draw(settings.seed, persons.person_id, "phenotypes"),
    )
    digit = [ibis.literal("0123456789abcdef").find(chosen.draw.substr(place, 1)) for place in range(3)]
    fold = (digit[0] * 256 + digit[1] * 16 + digit[2]) % chosen.folds
    return chosen.select(*chosen.columns[:-2], fold=fold.cast("int32"))


@model(
    "phenotypes.attrition",
    stored=True,
    portable=True,
    columns={
        "step": "The rule's place, from 0.",
        "rule": "What a person must have.",
        "persons": "Persons who meet this rule and those before it.",
    },
)
def attrition() -> ir.Table:
    """How many persons are left after each rule of the phenotype cohort."""
    persons, settings = ref("work.phenotype_rules"), ref("settings.phenotype_periods")
    ordered = settings.periods != "none"
    applied = [
        ("In the registry", settings.periods.notnull()),
        ("No stay in the washout", settings.washout_start.notnull()),
        ("A stay in the feature period", ordered),
        ("A stay in the target period", ordered),
    ]
    steps = ibis.union(
        *(
            settings.filter(applies).select(step=ibis.literal(step, "int32"), rule=ibis.literal(rule))
            for step, (rule, applies) in enumerate(applied)
        )
    )
    return persons_left(steps.alias("rules"), persons, dtype="int32")


@model(
    "work.phenotype_categories",
    columns={"category": "The diagnosis category.", "category_key": "The category's number, from 0 by name."},
)
def categories() -> ir.Table:
    """The category of each code, numbered. A code that the crosswalk does not map has none."""
    codes = ref("store.codes")
    codes = codes.filter(codes.analysis_category.notnull())
    number = ibis.dense_rank().over(order_by=codes.analysis_category)
    return codes.select("code_key", category=codes.analysis_category, category_key=number.cast("int32"))


@model("work.phenotype_feature_stays")
def feature_stays() -> ir.Table:
    """The stays that give the features, where periods go by the order of stays."""
    stays, settings = ref("store.stays"), _periods("order")
    return stays.join(settings, stays.sequence <= settings.feature_stays).select("stay_key")


@model(
    "work.phenotype_records",
    columns={
        "item_key": "The item's number in this build, rising with its name. Not stable.",
        "in_features": "Whether it was recorded in the person's feature period.",
    },
)
def records() -> ir.Table:
    """The cohort's diagnoses in the feature and target periods, as items."""
    diagnoses, persons, settings = ref("store.diagnoses"), ref("phenotypes.cohort"), ref("settings.phenotype_periods")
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
        item_key=(codes.category_key * 2 + secondary.cast("int32")).cast("int32"),
        in_features=(diagnoses.date < persons.target_start).coalesce(
            early.stay_key.notnull() | (settings.periods == "none")
        ),
        counts=ibis.cases(
            (settings.periods == "calendar", _within(diagnoses.date, persons.feature_start, persons.target_end)),
            (settings.periods == "first_stay", diagnoses.date < persons.target_end),
            (settings.periods == "order", diagnoses.stay_key.notnull()),
            else_=True,
        ),
    )
    return placed.filter(placed.counts).drop("counts")


@model(
    "work.phenotype_holdings",
    stored=True,
    portable=True,
    columns={"first_date": "The first day in the two periods on which the person got it."},
)
def holdings() -> ir.Table:
    """One row per person of the cohort and item that they have by the end of the target period."""
    found = ref("work.phenotype_records")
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
    codes = ref("work.phenotype_categories").select("category_key", "category").distinct()
    counts = held.group_by("item_key").aggregate(
        feature_persons=held.count(where=held.in_features), persons=held.count()
    )
    joined = counts.join(codes, counts.item_key - counts.item_key % 2 == codes.category_key * 2).cross_join(settings)
    suffix = ibis.cases((~settings.has_roles, ""), (counts.item_key % 2 == 0, "p"), else_="s")
    return joined.select(
        "item_key",
        item=codes.category + suffix,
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
