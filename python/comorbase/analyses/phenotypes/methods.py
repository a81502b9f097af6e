"""The report's methods for the disease network."""

from collections.abc import Iterator
from types import SimpleNamespace

from comorbase.engine.provenance import listed
from comorbase.report.code_lists import Uses, under
from comorbase.report.page import Material

RESOLVED = "phenotype_periods"
_MATCHED = {"larger": "of the larger phenotype", "control": "of the controls"}


def _network(s: SimpleNamespace, data: Material) -> Iterator[str]:
    yield "The analysis follows Strauss et al. (2021, doi 10.1098/rsif.2020.1040)."
    periods = data.resolved.get("phenotypes", {}).get("periods")
    if periods == "calendar":
        washout = f"no stay from {s.washout_start} until {s.feature_start}, " if s.washout_start else ""
        yield (
            f"The cohort had {washout}a stay in the feature period (from {s.feature_start} until {s.target_start}) and "
            f"one in the target period (from then until {s.target_end}). A period does not include its end date."
        )
    elif periods == "first_stay":
        yield (
            f"The feature period ran to {s.feature_months} months after each person's first stay, and the target "
            f"period for the next {s.target_months} months. The cohort had a stay in both."
        )
    elif periods == "order":
        yield (
            f"Each person's stays up to number {s.feature_stays} gave the features, and their later stays the targets."
        )
    yield (
        f"Candidate features were the sets of up to {s.max_order} diagnoses that at least {s.min_support} persons had."
    )
    for best in data("phenotypes.scores", selected=True).itertuples():
        yield (
            "They were ordered by size, the least mutual information of an item with the rest (minIDP) and support, "
            "and each person took in turn those whose diagnoses they had not yet used. Multinomial naive Bayes "
            f"predicted {best.targets:,} targets. Its smoothing and the minIDP threshold were searched in {s.trials} "
            f"trials for each order, with {s.folds}-fold cross-validation. The selected model has order "
            f"{best.model_order}, {best.features:,} features, smoothing {best.alpha:g} and threshold "
            f"{best.min_idp:g}. Features were linked by the Gaussian mutual information of their coefficients, in "
            f"{s.bins} bins, and links with p < {s.backbone_level:g} under a weighted configuration model were kept. "
            f"Clusters were found by the {s.clustering.replace('_', ' ').title()} method in every component. The "
            "order of assignment and the treatment of components are comorbase's own choices."
        )
        if s.stability_resamples:
            yield f"Stability was measured in {s.stability_resamples} bootstrap samples of the persons."


def _synergy(s: SimpleNamespace, data: Material) -> Iterator[str]:
    if data("phenotypes.synergies")["synergy"].notna().any():
        yield (
            f"Each pair of categories that {s.min_support} persons had was screened for synergy on each new diagnosis, "
            "from the four cells of both, either alone and neither. The clearest were fitted by logistic regression, "
            "adjusted for age, sex and other diagnoses. A protective part counted as no effect. False discovery rates "
            "are Benjamini and Hochberg's, over all that were screened."
        )


def _reached(data: Material) -> Iterator[str]:
    for code, rows in data("phenotypes.matching").dropna(subset="per_set").groupby("index_code"):
        each = dict(zip(rows["arm"], rows["per_set"], strict=True))
        parts = [f"{each[arm]:.0f} {words}" for arm, words in _MATCHED.items() if arm in each]
        if parts:
            yield f"For {code}, the matching reached {' and '.join(parts)} for each person."


def _comparison(s: SimpleNamespace, data: Material) -> Iterator[str]:
    # A warehouse that records none of these keys was built by the paper's method.
    within, later_stay = getattr(s, "phenotypes_from", "network") == "disease", getattr(s, "later_stay", True)
    if within and len(data("phenotypes.diseases")):
        yield (
            "Phenotypes were sought among each disease's own persons, which departs from the paper. The categories "
            f"that were clearly over {s.companion_ratio:g} times as common as in similar persons without the disease "
            "were clustered by the Louvain method, on how they went with the other diagnoses of the feature period. "
            "Two clusters were kept apart only if that predicted the new diagnoses of held-out persons better, "
            "allowing for sex, age, year, region and the number of diagnoses."
        )
    if len(data("phenotypes.matching")):
        shared = f" with the same {listed(s.match_on)}," if s.match_on else ""
        until = f"until {s.follow_up_end}" if s.follow_up_end else "for as long as the data allow"
        start = "start" if hasattr(s, "later_stay") else "first stay"
        deaths = "Deaths in hospital" if getattr(s, "deaths", "all") == "hospital" else "Deaths"
        yield (
            "The two phenotypes with the most persons were compared."
            if within
            else "A person's phenotype was the network's cluster of their first feature that holds the index code. "
            "The two with the most features were compared."
        )
        yield (
            f"Each person of the smaller phenotype was matched to {s.match_ratio} of the larger and {s.match_controls} "
            f"controls (fewer where the sizes could not give that),{shared} at most {s.match_age_years} years apart in "
            "age, as far as the data give these, and nobody was used twice. Prevalence and incidence were counted by "
            "block, and compared by Mantel-Haenszel risk ratios. False discovery rates are Benjamini and Hochberg's, "
            "within each index code and measure."
        )
        yield from _reached(data)
        timed = data("phenotypes.comparison")["measure"].isin(["later_incidence", "mortality"]).any()
        if timed:
            yield (
                f"{deaths} and later diagnoses were followed from the {start} of the target period {until}, and "
                "compared by Cox models stratified by matched set."
            )
        yield (
            "Everybody compared had a stay in the target period."
            if later_stay or not timed
            else "Everybody alive and covered at that start was eligible, with or without a later stay."
        )
        if not later_stay:
            yield (
                "A ratio was withheld where the bias from different contact with hospitals could have decided "
                "it. For diagnoses that was the median ratio of the common blocks; for deaths it "
                "was derived from the share of each arm that came back, and the mortality of those who did not."
            )
    else:
        yield "No phenotypes were compared."
    if s.pair_categories and len(data("phenotypes.pairs")):
        yield (
            f"Pairs were formed from up to {s.pair_categories:,} of the cohort's commonest categories, in both "
            "periods. Their odds ratios are Mantel and Haenszel's, over strata of sex, age and number of other "
            "categories."
        )


def code_lists(s: SimpleNamespace, data: Material) -> Uses:
    return under(vars(s), ("index_codes",), "phenotypes")


METHODS = {"Disease network": _network, "Synergy": _synergy, "Matched comparison and pairs": _comparison}
