"""The report's section on the disease network and on each index code's phenotypes."""

from comorbase.analyses.cohorts.report import attrition
from comorbase.analyses.phenotypes import charts as phenotypes
from comorbase.analyses.phenotypes.comparison import charts as comparison
from comorbase.charts.theme import titled
from comorbase.report.page import COARSE, MOST_PARTS, Material, Page

MOST_CLUSTERS = 20


def write(page: Page, data: Material) -> None:
    if not data.settings.get("phenotypes"):
        return
    page.heading(2, "Disease network")
    attrition(page, data, "phenotypes.attrition")
    if data("phenotypes.scores").empty:
        page.text("No model could be fitted to these data. The table meta.steps in the warehouse says why.", "warning")
    else:
        _network(page, data)
    if len(pairs := data("phenotypes.pairs")):
        page.figure(
            "The most closely linked pairs of diseases",
            phenotypes.pairs(pairs, "odds_ratio"),
            "The pairs with the highest correlation. These odds ratios are not adjusted for age and sex.",
            "phenotypes.pairs",
        )
    groups = data("phenotypes.groups")
    codes = groups.groupby("index_code")["persons"].sum().nlargest(MOST_PARTS).index
    if len(codes):
        page.heading(2, "Phenotypes")
    for code in codes:
        _index_code(page, data, code)


def _network(page: Page, data: Material) -> None:
    largest = data("phenotypes.cluster_summary").set_index("cluster")["features"].nlargest(MOST_CLUSTERS).index
    page.figure(
        "How well later diagnoses are predicted",
        phenotypes.scores(data("phenotypes.scores")),
        "A model of order n may use sets of up to n diagnoses. Targets include what a person already had, so compare "
        "with carrying diagnoses forward, and look at the new diagnoses.",
        "phenotypes.scores",
    )
    page.figure(
        "The network",
        phenotypes.network(data("phenotypes.nodes"), data("phenotypes.edges"), data.titles),
        "Each dot is a set of diagnoses, sized by its persons; p marks a primary and s a secondary diagnosis. Linked "
        f"sets predict the same later diagnoses. At most the {phenotypes.MOST_EDGES:,} strongest links are drawn.",
        "phenotypes.nodes",
    )
    page.table(
        "Clusters",
        data.tables["phenotypes.cluster_summary"].where(cluster=list(largest)),
        {
            "cluster": "Cluster",
            "label": "Codes",
            "name": "Commonest diagnoses",
            "features": "Features",
            "persons": "Persons",
            "resample_jaccard": "Stability:.2f",
        },
        f"At most the {MOST_CLUSTERS} largest. Stability is the overlap with the closest cluster in resampled data; 1 "
        "is perfect.",
        "phenotypes.cluster_summary",
    )
    if len(synergies := data("phenotypes.synergy_features")):
        page.figure(
            "The highest lifts",
            phenotypes.synergies(synergies),
            "How much more a set of diagnoses says about the targets after the arrow than its parts do; 3 decibans "
            "double the odds. Above 0 is synergy, and below 0 the parts overlap. A dagger marks one disease under "
            "two codes. These are exploratory.",
            "phenotypes.synergy_features",
        )


def _index_code(page: Page, data: Material, code: str) -> None:
    groups = data("phenotypes.groups", index_code=code)
    page.heading(3, titled(code, groups["title"].iloc[0]))
    page.table(
        "Its phenotypes",
        data.tables["phenotypes.groups"].where(
            index_code=code, cluster=list(groups["cluster"][groups["cluster"] >= 0])
        ),
        {
            "cluster": "Cluster",
            "name": "Commonest diagnoses of the cluster",
            "features": "Features",
            "persons": "Persons",
            "arm": "Arm",
        },
        "The two clusters with the most features that hold the code are compared.",
        "phenotypes.groups",
    )
    counts, contrasts = data("phenotypes.comparison", index_code=code), data("phenotypes.contrasts", index_code=code)
    if counts.empty:
        page.text("There are not two phenotypes with enough matched persons to compare.", "warning")
        return
    page.table(
        "Matching",
        data.tables["phenotypes.matching"].where(index_code=code).ordered("arm", ["smaller", "larger", "control"]),
        {
            "arm": "Arm",
            "label": "Codes",
            "per_set": "In each set",
            "persons": "Persons",
            "matched": "Matched",
            "left_out": "Left out",
        },
        view="phenotypes.matching",
    )
    page.figure(
        "Diagnoses at the start",
        comparison.shares(counts, groups, "prevalence"),
        "The blocks in which the phenotypes differ most. They were made from these diagnoses, so this describes them "
        "and tests nothing.",
        "phenotypes.comparison",
    )
    page.figure(
        "New diagnoses in the target period",
        comparison.contrasts(contrasts, groups, "incidence"),
        "Among those free of the block, with 95% limits. Only the blocks with the clearest differences are drawn, so "
        "judge them by the q-values in the file. A ratio with too few cases in either arm is left out.",
        "phenotypes.contrasts",
    )
    if len(survival := data("phenotypes.survival", index_code=code)):
        page.figure(
            "Survival",
            comparison.survival(survival, groups, coarse=True),
            "Everyone lived to a stay in the target period, so time starts there. Bands are 95% limits. " + COARSE,
            "phenotypes.survival",
        )
        page.figure(
            "Mortality",
            comparison.contrasts(contrasts, groups, "mortality"),
            "Hazard ratios within the matched sets, with 95% limits.",
            "phenotypes.contrasts",
        )
    with page.folded("Balance and later diagnoses"):
        page.figure(
            "Balance",
            comparison.balance(data("phenotypes.balance", index_code=code), groups),
            "Each arm against the smaller phenotype; inside the band counts as balanced. Diagnoses and days in "
            "hospital are not matched on.",
            "phenotypes.balance",
        )
        page.figure(
            "New diagnoses after the first stay of the target period",
            comparison.contrasts(contrasts, groups, "later_incidence"),
            "Hazard ratios within the matched sets, to the end of follow-up, for the clearest differences.",
            "phenotypes.contrasts",
        )
