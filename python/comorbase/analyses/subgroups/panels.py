"""The subgroups of one disease, and the evidence on whether it has any."""

from dataclasses import replace
from functools import partial
from typing import Any

from comorbase.analyses.subgroups import charts
from comorbase.charts import basic
from comorbase.charts.theme import cluster_name
from comorbase.panels import Chart, Query, Rows, Table, attrition
from comorbase.panels.kinds import COARSE

METHODS = {"lca": "Latent classes", "vae": "Autoencoder and HDBSCAN"}
_OWN = "index_code method"
_LATENT = f"""SELECT index_code, method, x, y, cluster
FROM subgroups.latent JOIN subgroups.members USING (index_code, person_key){{where}}
QUALIFY row_number() OVER (PARTITION BY index_code, method ORDER BY hash(person_key)) <= {charts.MOST_POINTS}
ORDER BY hash(person_key)"""
_DESCRIBES = (
    f"Up to {charts.MOST_ROWS} that differ most are drawn, and no outliers. The clusters were made from these "
    "diagnoses, so this describes them and tests nothing."
)


def _named(rows: Rows) -> dict[str, Any]:
    return {"summary": rows.beside(CLUSTERS)}


def _fdr(rows: Rows) -> float:
    return float(rows.source.settings["subgroups"]["fdr"])


def _verdicts(rows: Rows) -> dict[str, Any]:
    found = rows.beside(Query("subgroups.structure")).set_index("index_code").reindex(rows.frame["index_code"])
    verdicts = found["supported"].map({True: "Subgroups", False: "No subgroups"})
    found = found.assign(verdict=verdicts.astype("string").fillna("Not clustered"))
    return {name: found[name].array for name in ("bic_gain", "threshold", "verdict")}


def _latent_caption(rows: Rows) -> str:
    dot = "A dot is a person" if rows.exact else "A dot is the persons of one cluster in one cell of a grid"
    sampled = f" A sample of {len(rows):,} is drawn." * (rows.exact and len(rows) == charts.MOST_POINTS)
    return f"{dot}, near others with similar diagnoses. The axes have no meaning of their own.{sampled}"


def _newer(rows: Rows, *columns: str) -> dict[str, Any]:
    """These columns, empty where an older warehouse lacks them."""
    return dict(rows.frame.reindex(columns=list(columns)))


def _adjusted(rows: Rows) -> str:
    held = set(_newer(rows, "adjusted_for")["adjusted_for"].dropna()) - {"", "nothing"}
    return f"adjusted for {max(held, key=len).replace(', ', ' and ')}" if held else "not adjusted for age or sex"


def _labels(rows: Rows) -> dict[str, Any]:
    labels = rows.beside(CLUSTERS).set_index("cluster")["label"].map(charts.spelled).astype("string")
    return {"label": labels.reindex(rows.frame["cluster"]).mask(lambda own: own.index < 0, "Outliers").array}


def _period(rows: Rows) -> dict[str, Any]:
    first, last = (rows.frame[name].astype("Int64").astype("string") for name in ("first_day", "last_day"))
    return {"period": (first + " to " + last).fillna("from " + first)} | _labels(rows)


def allowed_for(structure: Any) -> str:
    """What the shuffles of a row of subgroups.structure keep, in words."""
    kept = structure.allowed_for if isinstance(getattr(structure, "allowed_for", None), str) else "number of codes"
    return " and ".join(kept.rsplit(", ", 1))


ATTRITION = attrition("subgroups.attrition", "index_code")
VERDICTS = Table(
    Query("subgroups.diseases"),
    "Which diseases have structure",
    "The gain is over a single class, as in subgroups.structure.",
    {"index_code": "Disease", "title": "Title", "persons": "Persons", "bic_gain": "Gain in BIC:,.0f"}
    | {"threshold": "Needed:,.0f", "verdict": "Verdict"},
    derive=_verdicts,
)
STRUCTURE = Chart(
    Query("subgroups.structure", by="index_code"),
    "Is there structure?",
    lambda rows: (
        "The upper bar must pass the lower, which comes from shuffled data that keep the effects of "
        f"{allowed_for(rows.first())}."
    ),
    charts.structure,
)
CLASSES = Chart(
    Query("subgroups.class_search", by="index_code", order="classes"),
    "How many classes",
    "The number of classes with the lowest BIC is chosen.",
    partial(basic.lines, x="classes", y="bic", x_title="Latent classes", y_title="BIC", markers=True),
)
AGREEMENT = Chart(
    Query("subgroups.nesting", by="index_code", order="lca_cluster, vae_cluster"),
    "Do the methods agree?",
    lambda rows: (
        "Where the persons of each autoencoder cluster fall among the latent classes. The adjusted Rand index is "
        f"{rows.beside(STRUCTURE)['agreement'].iloc[0]:.2f}; 1 is full agreement and 0 is chance."
    ),
    charts.nesting,
)
CLUSTERS: Table = Table(
    Query("subgroups.summary", by=_OWN, order="cluster < 0, cluster"),
    "Clusters",
    "With a consensus near 1 the members stay together when the data are resampled, and with a Jaccard index near 1 "
    "they also stay apart from others. Clusters that differ mainly in their number of codes may reflect coding.",
    {"cluster": "Cluster", "label": "Marked by", "persons": "Persons", "women": "Women", "mean_age": "Mean age:.1f"}
    | {"codes_per_person": "Codes per person:.1f", "consensus": "Consensus:.2f", "jaccard": "Jaccard:.2f"},
    derive=lambda rows: _newer(rows, "jaccard") | _labels(rows),
)
STABILITY = Table(
    Query("subgroups.stability", by="index_code", order="method, cluster < 0, cluster, persons DESC"),
    "Which clusters are stable",
    "Every cluster as it was found. One that does not come back in subsamples is no finding, and joins the outliers.",
    {"method": "Method", "cluster": "Cluster", "persons": "Persons", "consensus": "Consensus:.2f"}
    | {"jaccard": "Jaccard:.2f", "resamples": "Subsamples"},
    derive=lambda rows: (
        _newer(rows, "jaccard", "resamples")
        | {"method": rows.frame["method"].map(METHODS)}
        | {"cluster": rows.frame["cluster"].astype("string").replace("-1", "Unstable")}
    ),
)
LATENT_MAP = Chart(
    Query("subgroups.latent_bins", by=_OWN, sql=_LATENT),
    "The latent map",
    _latent_caption,
    charts.latent_map,
    uses=_named,
    protected="Cells with too few are left out.",
    needs="persons",
)
ODDS_RATIOS = Chart(
    Query("subgroups.contingency", by=_OWN, order="cluster, q_value, variable"),
    "Diagnoses that mark the clusters",
    lambda rows: (
        f"Red is commoner in the cluster than in the rest, 1 being tenfold odds; * is q < {_fdr(rows):g}. {_DESCRIBES}"
    ),
    charts.diagnoses,
    uses=lambda rows: {"fdr": _fdr(rows)},
    protected="A dash is a hidden cell.",
)
PREVALENCE = replace(
    ODDS_RATIOS,
    title="Prevalence of the diagnoses that mark the clusters",
    caption=f"The share of each cluster with the diagnosis. {_DESCRIBES}",
    draw=partial(charts.diagnoses, value="prevalence"),
)
CONTINGENCY = Table(
    ODDS_RATIOS.query,
    "Every diagnosis and characteristic",
    "Each cluster against all other persons with the disease.",
    {"cluster": "Cluster", "variable": "Variable", "title": "Title", "cluster_with": "Persons"}
    | {"cluster_without": "Without it", "prevalence": "In the cluster:.1%", "rest_prevalence": "In the rest:.1%"}
    | {"log10_odds_ratio": "log10 OR:.2f", "q_value": "q:.1e"},
)
AGE_AND_SEX = Chart(
    Query("subgroups.demographics", by="index_code"),
    "Everyone included",
    "The persons by age at the index date and sex.",
    charts.age_and_sex,
    protected="A group that is too small gets no bar.",
)
REGISTRY_AGE_AND_SEX = replace(
    AGE_AND_SEX,
    query=Query("subgroups.registry_demographics", by="index_code"),
    title="Everyone in the registry with the disease",
    caption="By age at the first record and sex, before any rule leaves persons out.",
)
CLUSTER_AGE_AND_SEX = replace(
    AGE_AND_SEX,
    query=Query("subgroups.cluster_demographics", by=f"{_OWN} cluster"),
    title=lambda rows: cluster_name(rows.choice["cluster"]),
    caption="Its persons by age and sex. Compare the shape with everyone's; the scales differ.",
)
LABS = Chart(
    Query("subgroups.labs", by=_OWN, order="test, unit, cluster"),
    "Lab values by cluster",
    lambda rows: (
        f"How often a member's value is above that of another person, {_adjusted(rows)}: red is higher, blue is lower "
        f"and 0.5 is the same. * is q < {_fdr(rows):g}. Up to {charts.MOST_ROWS} tests that differ most are drawn, and "
        "no outliers. Labs played no part in making the clusters."
    ),
    charts.labs,
)
LAB_VALUES = Table(
    Query("subgroups.labs", by=f"{_OWN} test", order="unit, cluster"),
    "Values of {test}",
    lambda rows: f"One value per person, from around the index date. The effect size and q are {_adjusted(rows)}.",
    {"cluster": "Cluster", "cluster_persons": "Persons tested"}
    | {"median lower_quartile upper_quartile": "Median (quartiles):,.4g", "overall_median": "Everyone's median:,.4g"}
    | {"unit": "Unit", "effect_size": "Effect size:.2f", "q_value": "q:.2g"},
)
SURVIVAL = Chart(
    Query("subgroups.survival", by=f"{_OWN} origin", order="cluster, days"),
    "Survival",
    "The share of each cluster still alive, with 95% limits. Counted from the index date, a "
    "cluster gains from having lived long enough to be diagnosed; from the end of the diagnosis window it does not.",
    charts.survival,
    uses=lambda rows: _named(rows) | {"origin": rows.choice["origin"], "coarse": not rows.exact},
    protected=COARSE,
)
HAZARDS = Chart(
    Query("subgroups.hazards", by=f"{_OWN} origin", order="cluster < 0, cluster"),
    "Hazard of death",
    lambda rows: f"Right of 1, a cluster dies sooner than the reference, {_adjusted(rows)}. Lines are 95% limits.",
    charts.hazards,
    uses=_named,
    protected="A cluster with too few deaths has no ratio.",
)
HAZARD_RATIOS = Table(
    HAZARDS.query,
    "Deaths and hazard ratios",
    lambda rows: f"The ratios are {_adjusted(rows)}. One that changes with time is given by period instead.",
    {"cluster": "Cluster", "label": "Marked by", "persons": "Persons followed", "deaths": "Deaths"}
    | {"hazard_ratio lower upper": "Hazard ratio (95% limits):.2f", "status": "Status"},
    derive=lambda rows: _labels(rows) | _newer(rows, "status"),
)
PERIOD_HAZARDS = Table(
    Query("subgroups.period_hazards", by=f"{_OWN} origin", order="cluster, first_day"),
    "Hazard ratios that change with time",
    "The hazards of these clusters are not proportional to the reference's, so no single ratio describes them.",
    {"cluster": "Cluster", "label": "Marked by", "period": "Days", "deaths": "Deaths"}
    | {"reference_deaths": "Deaths in the reference", "hazard_ratio lower upper": "Hazard ratio (95% limits):.2f"},
    derive=_period,
    protected="A period with too few deaths is left out.",
)
DEATHS = Table(
    Query("subgroups.mortality", by=_OWN, order="cluster < 0, cluster"),
    "Deaths by cluster",
    "Crude counts, at any time. They describe and do not predict: a fatal stay's diagnoses help to make the clusters.",
    {"cluster": "Cluster", "label": "Marked by", "persons": "Persons", "deaths": "Known to have died"}
    | {"hospital_deaths": "Died in hospital", "hospital_mortality": "Died in hospital, of the persons:.1%"},
    derive=_labels,
)


def clusters_by(method: str) -> Table:
    return replace(CLUSTERS, title=f"Clusters: {method}")
