"""The report's methods for the disease network."""

from collections.abc import Iterator
from types import SimpleNamespace

from comorbase.report.page import Material

RESOLVED = "phenotype_periods"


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


def _comparison(s: SimpleNamespace, data: Material) -> Iterator[str]:
    if len(data("phenotypes.matching")):
        shared = f" with the same {' and '.join(s.match_on)}," if s.match_on else ""
        until = f"until {s.follow_up_end}" if s.follow_up_end else "for as long as the data allow"
        yield (
            "A person's phenotype was the cluster of their first feature that holds the index code. Each person of the "
            f"smaller phenotype was matched to {s.match_ratio} of the larger and {s.match_controls} controls (fewer "
            f"where the sizes could not give that),{shared} at most {s.match_age_years} years apart in age, as far as "
            "the data give these, and nobody was used twice. Prevalence and incidence were counted by ICD block. "
            f"Deaths and later diagnoses were followed from the first stay of the target period {until}, and compared "
            "by Cox models stratified by matched set. The risk ratios in this report come from the rounded counts "
            "and ignore the matching. False discovery rates are Benjamini and Hochberg's, within each index code and "
            "measure."
        )
    else:
        yield "No phenotypes were compared."
    if s.pair_categories and len(data("phenotypes.pairs")):
        yield (
            f"Pairs were formed from up to {s.pair_categories:,} of the cohort's commonest categories, in both "
            "periods. Their odds ratios are Mantel and Haenszel's, over strata of sex, age and number of stays."
        )


METHODS = {"Disease network": _network, "Matched comparison and pairs": _comparison}
