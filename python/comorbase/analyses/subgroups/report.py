"""The report's section on patient subgroups."""

from comorbase.analyses.cohorts.report import attrition
from comorbase.analyses.subgroups import charts as subgroups
from comorbase.charts.theme import titled
from comorbase.disclosure import Protected
from comorbase.report.page import COARSE, MOST_PARTS, Material, Page

METHODS = {"lca": "Latent class analysis", "vae": "Autoencoder and HDBSCAN, as published"}


def write(page: Page, data: Material) -> None:
    if not data.settings.get("subgroups"):
        return
    page.heading(2, "Patient subgroups")
    diseases = data.tables["subgroups.diseases"]
    found = diseases.frame.merge(data("subgroups.structure"), how="left", on="index_code")
    found["verdict"] = (
        found["supported"].map({True: "Subgroups", False: "No more than uneven coding"}).fillna("Not clustered")
    )
    page.text(
        "Uneven coding or follow-up alone also gives clusters. So clusters are described only for a disease that has "
        "clearly more structure than shuffled data with the same numbers of codes."
    )
    page.table(
        "Is there structure?",
        Protected(found, diseases.hidden.reindex(columns=found.columns, fill_value=False)),
        {
            "index_code": "Disease",
            "title": "Title",
            "persons": "Persons",
            "bic_gain": "Gain in BIC:,.0f",
            "threshold": "Needed:,.0f",
            "verdict": "Verdict",
        },
        "The gain is over a single class.",
        "subgroups.structure",
    )
    supported = found[found["verdict"] == "Subgroups"]
    if len(supported) > MOST_PARTS:
        page.text(f"The {MOST_PARTS} largest of these diseases follow. The exported tables hold them all.")
    for disease in supported.nlargest(MOST_PARTS, "persons").itertuples():
        code = disease.index_code
        page.heading(3, titled(code, disease.title))
        first, *others = [
            method for method in METHODS if len(data("subgroups.summary", index_code=code, method=method))
        ] or ["lca"]
        page.heading(4, METHODS[first])
        _method(page, data, code, first)
        for method in others:
            with page.folded(METHODS[method]):
                _method(page, data, code, method)
        with page.folded("Who is included, and their age and sex"):
            attrition(page, data, "subgroups.attrition", index_code=code)
            chart = subgroups.age_and_sex(data("subgroups.demographics", index_code=code))
            page.figure("Age and sex", chart, "A group that is too small gets no bar.", "subgroups.demographics")


def _method(page: Page, data: Material, code: str, method: str) -> None:
    own = {"index_code": code, "method": method}
    summary, fdr = data("subgroups.summary", **own), data.settings["subgroups"]["fdr"]
    page.table(
        "Clusters",
        data.tables["subgroups.summary"].where(**own),
        {
            "cluster": "Cluster",
            "label": "Marked by",
            "persons": "Persons",
            "women": "Women",
            "mean_age": "Mean age:.1f",
            "codes_per_person": "Codes per person:.1f",
            "consensus": "Consensus:.2f",
        },
        "Consensus is how often two members stay together in resampled data. Cluster -1 holds the outliers.",
        "subgroups.summary",
    )
    if len(cells := data("subgroups.latent_bins", **own)):
        page.figure(
            "The latent map",
            subgroups.latent_map(cells, summary),
            "Persons with similar diagnoses lie close together. Each dot is the persons of one cluster in one cell of "
            "a grid; cells with too few are left out.",
            "subgroups.latent_bins",
        )
    contingency = data("subgroups.contingency", **own)
    page.figure(
        "Prevalence of the diagnoses that mark the clusters",
        subgroups.diagnoses(contingency, "prevalence"),
        "The clusters were made from these diagnoses, so this describes them. A dash is a hidden cell.",
        "subgroups.contingency",
    )
    with page.folded("The same as odds ratios"):
        page.figure(
            "Each cluster against the rest",
            subgroups.diagnoses(contingency, fdr=fdr),
            f"1 is ten times the odds of the other persons, and -1 a tenth. A star marks q < {fdr:g}.",
            "subgroups.contingency",
        )
    if len(labs := data("subgroups.labs", **own)):
        page.figure(
            "Lab values",
            subgroups.labs(labs),
            f"The chance that a member's value exceeds a non-member's; 0.5 is no difference. A star marks q < {fdr:g}.",
            "subgroups.labs",
        )
    if len(survival := data("subgroups.survival", **own)):
        page.figure(
            "Survival",
            subgroups.survival(survival, summary, coarse=True),
            "From the end of the diagnosis window, among those still followed. Curves from the index date would reward "
            "living long enough to be diagnosed. " + COARSE,
            "subgroups.survival",
        )
        page.figure(
            "Mortality",
            subgroups.hazards(data("subgroups.hazards", **own), summary),
            "Cox ratios from the same day, adjusted for age and sex where the data have them, with 95% limits. A "
            "cluster with too few deaths is left out.",
            "subgroups.hazards",
        )
