"""The cohort of the phenotype analysis, and its periods."""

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


def within(day: ir.DateValue, start: ir.DateValue, end: ir.DateValue) -> ir.BooleanValue:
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
        (within(stays.end_date, settings.washout_start, dates["feature_start"]), "washout"),
        (within(stays.end_date, dates["feature_start"], dates["target_start"]), "feature"),
        (within(stays.end_date, dates["target_start"], dates["target_end"]), "target"),
    )
    return joined.select(stays.person_key, stays.start_date, stays.end_date, stays.sequence, period=period)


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
    "work.phenotype_entrants",
    stored=True,
    portable=True,
    columns={
        "in_cohort": "Whether the person also has a stay in the target period.",
        "feature_start": "First day of the person's feature period; null where periods go by the order of stays.",
        "fold": "The person's fold in the cross-validation, from 0.",
    },
)
def entrants() -> ir.Table:
    """The persons with no stay in the washout and one in the feature period."""
    persons, settings, own = (
        ref("work.phenotype_rules"),
        ref("settings.phenotype_periods"),
        ref("work.phenotype_first_stays"),
    )
    persons = persons.filter(persons.rules_met >= 2)
    joined = persons.cross_join(settings).left_join(own, persons.person_key == own.person_key)
    chosen = joined.select(
        persons.person_key,
        persons.person_id,
        *(own[name].coalesce(settings[name]).name(name) for name in ("feature_start", "target_start", "target_end")),
        persons.first_target_stay,
        (persons.rules_met == 3).name("in_cohort"),
        settings.folds,
        draw=draw(settings.seed, persons.person_id, "phenotypes"),
    )
    digit = [ibis.literal("0123456789abcdef").find(chosen.draw.substr(place, 1)) for place in range(3)]
    fold = (digit[0] * 256 + digit[1] * 16 + digit[2]) % chosen.folds
    return chosen.select(*chosen.columns[:-2], fold=fold.cast("int32"))


@model("phenotypes.cohort", stored=True, portable=True)
def cohort() -> ir.Table:
    """The persons with no stay in the washout, one in the feature period and one in the target period."""
    persons = ref("work.phenotype_entrants")
    return persons.filter(persons.in_cohort).drop("in_cohort")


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
