"""The phenotypes of each index code: their members, what those have, and their names."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.modeling.definitions import declare, declare_settings, model, ref

INDEX_CODE = "VARCHAR The disease whose phenotypes are sought: a category, a range or the name of a code list."
TITLE = "VARCHAR What the index code stands for."
PHENOTYPE = "INTEGER The phenotype's number within its index code, which it keeps while it persists; -1 for none."
NAMING_TRAITS, NAMING_SHARE, LISTED_SHARE = 3, 0.2, 0.05

declare_settings(
    "settings.phenotype_groups",
    "Where phenotypes come from. One row, or none if the analysis is off.",
    Phenotypes,
    "phenotypes_from",
)

declare(
    "settings.index_codes",
    "The categories of each index code that was examined.",
    index_code=INDEX_CODE,
    title=TITLE,
    category="VARCHAR A diagnosis category that counts as the index code.",
)

declare(
    "phenotypes.diseases",
    "Each disease that was examined, and whether it has phenotypes.",
    index_code=INDEX_CODE,
    title=TITLE,
    persons="BIGINT Persons studied who have it in the feature period.",
    phenotypes="INTEGER How many it has: 0, or at least 2.",
    reason="VARCHAR Why it has none.",
)

declare(
    "phenotypes.companions",
    "The categories that go with a disease, and the phenotype that each one marks. From the network, they are the "
    "features that hold the disease.",
    index_code=INDEX_CODE,
    feature="VARCHAR The category or feature.",
    cluster=PHENOTYPE,
    persons="BIGINT Persons with the disease who have it in the feature period.",
    ratio="DOUBLE Those persons, over the number expected from similar persons without the disease.",
)

declare(
    "phenotypes.splits",
    "The test that each two phenotypes of a disease passed: they foretell different new diagnoses in held-out persons.",
    index_code=INDEX_CODE,
    cluster=PHENOTYPE,
    versus="INTEGER The other phenotype.",
    gain="DOUBLE The held-out log-likelihood gained over one joint group, for each person with a new diagnosis.",
    z="DOUBLE That gain over its standard error.",
)

declare(
    "work.comparison_holders",
    "The persons of each disease that has phenotypes, on integer keys.",
    index_code=INDEX_CODE,
    person_key="INTEGER The person's number in store.persons.",
    cluster=PHENOTYPE,
    feature="VARCHAR The person's strongest companion in that phenotype; from the network, their first feature that "
    "holds the disease.",
)


@model("phenotypes.members")
def members() -> ir.Table:
    """Each person's phenotype, for each disease that has phenotypes."""
    placed = ref("work.comparison_holders").join(ref("work.phenotype_entrants"), "person_key")
    return placed.select("index_code", "person_id", "cluster", "feature")


@model(
    "work.phenotype_sizes", columns={"members": "Persons of the phenotype.", "others": "The disease's other persons."}
)
def sizes() -> ir.Table:
    """The persons in and outside each phenotype."""
    found = ref("work.comparison_holders").group_by("index_code", "cluster").aggregate(members=_.count())
    return found.mutate(others=(_.members.sum().over(group_by="index_code") - _.members).cast("int64"))


@model("work.phenotype_trait_counts", columns={"persons": "Members who have the category in the feature period."})
def trait_counts() -> ir.Table:
    """What the members of each phenotype have beside the disease."""
    held = ref("work.comparison_holders").join(ref("work.phenotype_onsets").filter(_.in_features), "person_key")
    counts = held.group_by("index_code", "cluster", "category_key").aggregate(persons=_.count()).alias("counts")
    named = counts.join(ref("work.phenotype_category_keys"), "category_key").drop("category_key")
    return named.anti_join(ref("settings.index_codes"), ["index_code", "category"])


@model(
    "phenotypes.traits",
    stored=True,
    columns={
        "rank": "The category's place in the phenotype, from 1, by share less other_share.",
        "share": "Persons over members.",
        "other_persons": "The disease's other persons who have it.",
        "other_share": "Other_persons over others.",
    },
)
def traits() -> ir.Table:
    """What sets each phenotype apart: the categories that at least 5% of its members have in the feature period."""
    found = ref("work.phenotype_trait_counts")
    everyone = _.persons.sum().over(group_by=["index_code", "category"])
    found = found.mutate(other_persons=(everyone - _.persons).cast("int64")).alias("with_others")
    found = found.join(ref("work.phenotype_sizes"), ["index_code", "cluster"])
    found = found.left_join(ref("codes.categories"), "category").select(
        *("index_code", "cluster", "category", "title", "persons", "members", "other_persons", "others"),
        share=_.persons / _.members,
        other_share=_.other_persons / _.others,
    )
    found = found.filter(_.cluster >= 0, _.share >= LISTED_SHARE).alias("common")
    order = [(found.share - found.other_share).desc(), found.category]
    return found.mutate(rank=ibis.row_number().over(group_by=["index_code", "cluster"], order_by=order) + 1)


@model(
    "work.phenotype_names",
    columns={
        "label": "Up to three categories that set the members apart. After the first, a fifth of them have each.",
        "name": "The titles of those categories.",
        "fewest": "The fewest members with one of them.",
    },
)
def names() -> ir.Table:
    """Each phenotype, named by what its own members have."""
    top = ref("phenotypes.traits").filter(
        _["rank"] <= NAMING_TRAITS, _.share > _.other_share, (_["rank"] == 1) | (_.share >= NAMING_SHARE)
    )
    return top.group_by("index_code", "cluster").aggregate(
        label=_.category.group_concat(", ", order_by=_["rank"]),
        name=_.title.coalesce(_.category).group_concat("; ", order_by=_["rank"]),
        fewest=_.persons.min(),
    )


@model(
    "phenotypes.groups",
    stored=True,
    columns={
        "features": "Companions that mark the phenotype; from the network, features that hold the disease.",
        "persons": "Persons with the index code in the feature period who belong to it.",
        "arm": "smaller or larger for the two phenotypes that are compared; null for the others.",
    },
)
def groups() -> ir.Table:
    """The phenotypes of each index code. The two with the most persons are compared; from the network, features."""
    keys = ["index_code", "cluster"]
    counts = ref("phenotypes.companions").group_by(keys).aggregate(features=_.count()).alias("marks")
    found = ref("work.phenotype_sizes").left_join(counts, keys).cross_join(ref("settings.phenotype_groups"))
    found = found.select(*keys, "phenotypes_from", features=_.features.fill_null(0), persons=_.members)
    size = (found.phenotypes_from == "network").ifelse(found.features, found.persons)
    order = [(found.cluster >= 0).desc(), size.desc(), found.persons.desc(), found.cluster]
    ranked = found.mutate(compared=ibis.row_number().over(group_by="index_code", order_by=order) < 2).alias("ranked")
    by_size = ibis.row_number().over(group_by=["index_code", "compared"], order_by=["persons", "features", "cluster"])
    armed = ranked.mutate(arm=_.compared.ifelse((by_size == 0).ifelse("smaller", "larger"), None)).alias("armed")
    titles = ref("phenotypes.diseases").select("index_code", "title")
    joined = armed.join(titles, "index_code").left_join(ref("work.phenotype_names"), keys)
    return joined.select("index_code", "title", "cluster", "label", "name", "features", "persons", "arm")
