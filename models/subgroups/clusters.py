"""Subgroups: what clustering stores, and the clusters' sizes, make-up and overlap."""

import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import declare, model, ref
from comorbase.models.subgroups.cohorts import INDEX_CODE

GROUP = {
    "index_code": INDEX_CODE,
    "method": "VARCHAR vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).",
    "cluster": "INTEGER The cluster's number, which it keeps from one refresh to the next; -1 for outliers.",
}
PERSON = {
    "person_key": "INTEGER The person's number in store.persons.",
    "person_id": "VARCHAR The person's id, exactly as given.",
}

declare("subgroups.members", "Each person's cluster, per index disease and method.", **GROUP, **PERSON)
declare(
    "subgroups.diseases",
    "Every index disease, and why it was skipped if it was.",
    index_code=INDEX_CODE,
    title="VARCHAR What the index code means.",
    persons="BIGINT Persons who pass every rule of subgroups.attrition.",
    features="INTEGER Diagnoses in the profiles.",
    skipped="VARCHAR Why the disease was not clustered; null if it was.",
)
declare(
    "subgroups.latent",
    "Each person's place in the autoencoder's latent space. Persons with one profile share a point.",
    index_code=INDEX_CODE,
    **PERSON,
    x="DOUBLE Mean of the first latent dimension.",
    y="DOUBLE Mean of the second latent dimension.",
)
declare(
    "subgroups.structure",
    """Whether an index disease has more structure than age, sex, year, site, one severity and uneven coding explain.
    Where it has not, it is not clustered.""",
    index_code=INDEX_CODE,
    supported="BOOLEAN Whether bic_gain is over threshold.",
    classes="INTEGER Number of latent classes with the best BIC.",
    bic_gain="DOUBLE How much lower the BIC is with that many classes than with one.",
    shuffled_mean="DOUBLE Mean gain on shuffles that keep what allowed_for names; null if none was needed.",
    shuffled_min="DOUBLE Least gain on a shuffle.",
    shuffled_max="DOUBLE Greatest gain on a shuffle.",
    threshold="DOUBLE The gain that is clearly beyond the shuffles'.",
    shuffles="INTEGER Shuffles that were needed to settle the verdict.",
    allowed_for="VARCHAR What the shuffles keep, of age, sex, year, the site's column, severity and number of codes.",
    agreement="DOUBLE Adjusted Rand index of vae against lca, among persons who are an outlier in neither.",
)
declare(
    "subgroups.class_search",
    "The fit of each number of latent classes that was tried.",
    index_code=INDEX_CODE,
    classes="INTEGER Number of latent classes.",
    log_likelihood="DOUBLE Log-likelihood of the best start.",
    bic="DOUBLE Bayesian information criterion; lower is better.",
    selected="BOOLEAN Whether this number has the best BIC.",
)
declare(
    "subgroups.stability",
    "The stability of every cluster that was found, also of those that are unstable and became outliers.",
    **GROUP,
    persons="BIGINT Persons in the cluster as it was found.",
    consensus="DOUBLE Mean share of the subsamples that put a pair of its members in one cluster, of those with both.",
    expected_consensus="DOUBLE The consensus of a random set of persons.",
    p_value="DOUBLE Permutation p-value of the consensus; null for a cluster that holds everyone.",
    p_value_kind="VARCHAR permutations, or upper bound or lower bound where a bound settled the test.",
    jaccard="DOUBLE Mean Jaccard index of the cluster with its best match in each subsample.",
    resamples="INTEGER Subsamples that were clustered.",
    stable="BOOLEAN Whether consensus and jaccard reach min_stability, and p_value is under consensus_alpha.",
)
declare(
    "subgroups.models",
    "The fitted models, which assign new patients. A vae model holds a point for each distinct profile.",
    index_code=INDEX_CODE,
    method=GROUP["method"],
    model="VARCHAR The model, as JSON.",
)


@model("work.subgroup_persons")
def persons() -> ir.Table:
    """The members of the clusters, with their index date, age and sex."""
    t = ref("subgroups.members").drop("person_id").join(ref("subgroups.cohort"), ["index_code", "person_key"])
    return t.select(*GROUP, "person_key", "person_id", "index_date", "window_end", "sex", "age", "age_band")


@model(
    "work.subgroup_sizes",
    stored=True,
    columns={
        "persons": "Persons in the cluster.",
        "codes_per_person": "Mean number of distinct diagnoses in the window, with the index disease.",
        "mean_age": "Mean age at the index date.",
        "women": "Women in the cluster.",
    },
)
def sizes() -> ir.Table:
    """Each cluster's size and make-up."""
    t = ref("work.subgroup_persons").join(ref("work.subgroup_code_counts"), ["index_code", "person_key"])
    return t.group_by(*GROUP).agg(
        persons=_.count(),
        codes_per_person=t.codes.mean(),
        mean_age=t.age.mean(),
        women=t.sex.count(where=t.sex == "F"),
    )


@model("subgroups.cluster_demographics", columns={"persons": "Persons of the cluster with this age band and sex."})
def cluster_demographics() -> ir.Table:
    """The age and sex distribution of each cluster."""
    return ref("work.subgroup_persons").group_by(*GROUP, "age_band", "sex").agg(persons=_.count())


@model(
    "subgroups.nesting",
    columns={
        "vae_cluster": "Cluster by vae; -1 for outliers.",
        "lca_cluster": "Cluster by lca; -1 for outliers.",
        "persons": "Persons in both.",
        "vae_persons": "Persons in the vae cluster.",
        "share": "persons / vae_persons: near 1 where the vae cluster is a part of the latent class.",
    },
)
def nesting() -> ir.Table:
    """How the two methods' clusters overlap."""
    members = ref("subgroups.members")
    vae = members.filter(_.method == "vae").select("index_code", "person_key", vae_cluster=_.cluster)
    lca = members.filter(_.method == "lca").select("index_code", "person_key", lca_cluster=_.cluster)
    both = vae.join(lca, ["index_code", "person_key"])
    t = both.group_by("index_code", "vae_cluster", "lca_cluster").agg(persons=_.count())
    t = t.mutate(vae_persons=t.persons.sum().over(group_by=["index_code", "vae_cluster"]).cast("int64"))
    return t.mutate(share=t.persons / t.vae_persons)
