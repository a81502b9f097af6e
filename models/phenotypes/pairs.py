"""Every pair of diagnosis categories in the phenotype cohort."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.modeling.definitions import declare_settings, model, ref
from comorbase.models.shared.pairs import COLUMNS, declare_pairs, described
from comorbase.models.shared.population import PERIOD, day_number, sex_number

declare_settings(
    "settings.pairs",
    "How the pairwise view is made. One row, or none if it is off.",
    Phenotypes,
    "pair_categories pair_min_persons pair_age_band",
)
declare_pairs("work.pair_estimates")


@model(
    "work.pair_persons",
    columns={
        "sex": PERIOD["sex"],
        "band": "The number of the person's age band; -1 where unknown.",
        "categories": "The person's categories in the feature and target periods.",
    },
)
def persons() -> ir.Table:
    """What the persons of the cohort are stratified by."""
    held = ref("work.phenotype_holdings").select("person_key", category=_.item_key - _.item_key % 2).distinct()
    counts = held.group_by("person_key").aggregate(categories=_.count()).alias("category_counts")
    t = ref("work.comparison_persons").left_join(counts, "person_key").cross_join(ref("settings.pairs"))
    band = (t.age / t.pair_age_band).floor().fill_null(-1)
    return t.select("person_key", sex=sex_number(t.sex), band=band, categories=t.categories.fill_null(0))


@model(
    "work.pair_categories",
    stored=True,
    columns={"key": "The category's number, from 0 by name.", "persons": "Persons of the cohort who have it."},
)
def categories() -> ir.Table:
    """The commonest categories."""
    held = ref("work.phenotype_diagnoses")
    counts = held.group_by("category").aggregate(persons=held.count()).cross_join(ref("settings.pairs"))
    place = ibis.row_number().over(order_by=[counts.persons.desc(), counts.category])
    top = counts.filter(place < counts.pair_categories)
    return top.select("category", "persons", key=ibis.row_number().over(order_by=top.category).cast("int16"))


@model(
    "work.pair_holdings",
    columns={"code_key": "The category's number.", "day": "The first day, counted from 1970; 0 without dates."},
)
def holdings() -> ir.Table:
    """One row per person and item of a paired category."""
    of_item = ref("phenotypes.items").join(ref("work.pair_categories"), "category").select("item_key", "key")
    held = ref("work.phenotype_holdings").join(of_item, "item_key")
    return held.select("person_key", code_key=held.key, day=day_number(held.first_date).fill_null(0))


@model("phenotypes.pairs", columns=COLUMNS)
def pairs() -> ir.Table:
    """Pairs of categories in the phenotype cohort, over the feature and target periods, in any role."""
    return described("work.pair_estimates")
