"""The report's methods, written from the settings that made the warehouse's tables."""

import json
import re
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import pandas as pd

from comorbase.report import software
from comorbase.report.page import Material, Page

SECTIONS = ("codes", "indices", "cohorts", "phenotypes", "subgroups", "risk")
"""The settings that are printed. [source] is not among them: its paths and queries may name servers or persons."""
BREAK = "\f"
CALENDARS = {
    "shared": "Dates are calendar dates.",
    "shifted": "Dates are shifted for each person, so only intervals within a person are used.",
    "order": "The data give the order of stays but no dates.",
    "none": "The data have neither dates nor an order of stays.",
}


def write(page: Page, data: Material) -> None:
    page.heading(2, "Methods")
    writers = {
        "Data": ("source", _source),
        "Cohorts": ("cohorts", _cohorts),
        "Disease network": ("phenotypes", _network),
        "Matched comparison and pairs": ("phenotypes", _comparison),
        "Patient subgroups": ("subgroups", _subgroups),
        "Risk": ("risk", _risk),
    }
    for title, (section, writer) in writers.items():
        if data.settings.get(section):
            page.heading(4, title)
            for paragraph in " ".join(writer(SimpleNamespace(**data.settings[section]), data)).split(BREAK):
                page.text(paragraph.strip())
    page.heading(4, "Disclosure control")
    rules = data.disclosure
    page.text(
        f"Counts above zero and under {rules.min_count} were hidden, and the others rounded to the nearest "
        f"{rules.round_to}. Shares, rates, odds and risk ratios, and their limits and p-values were recomputed from "
        "the protected counts, so they differ from the exact ones, most where counts are small. Q-values take the "
        "least favourable counts that the rounding allows. Curves were recomputed over longer "
        "intervals, and scatter plots binned. Means and the estimates of models were rounded, and hidden where a "
        "count behind them was. The file export.columns.csv gives the rule for every column."
    )
    software.write(page, data)
    with page.folded("Every setting of the analyses"):
        for section in SECTIONS:
            rows = pd.DataFrame(list(_flat(data.settings.get(section), "")), columns=["Key", "Value"])
            page.grid(f"[{section}]", rows, [False, False])


def _flat(value: Any, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        value = {str(place): item for place, item in enumerate(value, 1)}
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _flat(inner, f"{key}.{name}".lstrip("."))
    elif value not in (None, []):
        yield (
            key,
            re.split(r"[/\\]", value)[-1]
            if key.endswith("file") and isinstance(value, str)
            else json.dumps(value, ensure_ascii=False),
        )


def _source(s: SimpleNamespace, data: Material) -> Iterator[str]:
    system = {"icd9": "ICD-9", "icd10": "ICD-10"}.get(data.source["system"], "ICD-9 and ICD-10")
    yield f"Diagnoses were analysed in {system}" + (", after a crosswalk from ICD-9." if s.crosswalk else ".")
    if s.data_start and s.data_end:
        yield f"The registry covers {s.data_start} to {s.data_end}."
    yield CALENDARS[data.source["calendar"]]
    yield "A stay counts on its last day, and so does a diagnosis with no date of its own."


def _cohorts(s: SimpleNamespace, data: Material) -> Iterator[str]:
    for cohort, rules in data("cohorts.attrition").groupby("cohort"):
        yield f"The rules of {cohort} were, in turn: {'; '.join(rules['rule'].iloc[1:])}."
        for index in data("indices.settings", cohort=cohort).itertuples():
            yield f"{index.index_title}. {index.description.rstrip('.')}."
        yield BREAK
    if len(data("cohorts.rates")):
        yield (
            "Cumulative incidence is the Aalen-Johansen estimate with death competing; rates have exact Poisson limits."
        )


def _network(s: SimpleNamespace, data: Material) -> Iterator[str]:
    yield "The analysis follows Strauss et al. (2021, doi 10.1098/rsif.2020.1040)."
    if data.periods == "calendar":
        washout = f"no stay from {s.washout_start} until {s.feature_start}, " if s.washout_start else ""
        yield (
            f"The cohort had {washout}a stay in the feature period (from {s.feature_start} until {s.target_start}) and "
            f"one in the target period (from then until {s.target_end}). A period does not include its end date."
        )
    elif data.periods == "first_stay":
        yield (
            f"The feature period ran to {s.feature_months} months after each person's first stay, and the target "
            f"period for the next {s.target_months} months. The cohort had a stay in both."
        )
    elif data.periods == "order":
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
            f"Pairs were formed from up to {s.pair_categories:,} of the cohort's commonest categories, in both periods."
        )


def _subgroups(s: SimpleNamespace, data: Material) -> Iterator[str]:
    yield "The analysis follows Koskinen et al. (2022, doi 10.1038/s41598-022-23090-3)."
    if data.source["calendar"] in ("shared", "shifted"):
        period = (f" from {s.index_start}" if s.index_start else "") + (f" until {s.index_end}" if s.index_end else "")
        yield (
            f"Persons entered at their first index event{period}, after {s.washout_months} months of coverage, and "
            f"were described by their diagnoses of the next {s.window_months} months."
        )
    else:
        yield "Persons with the index disease were described by all their diagnoses."
    if data("subgroups.structure").empty:
        yield "No disease had enough persons and diagnoses to be clustered."
        return
    yield f"Diagnoses of under {100 * s.min_prevalence:g}% of them were left out" + (
        "." if s.all_chapters else ", as were chapters O to Z."
    )
    if "vae" in s.methods:
        yield (
            f"A variational autoencoder ({s.hidden_units} hidden units, {s.latent_dimensions} latent dimensions) was "
            f"followed by HDBSCAN, with clusters of at least {100 * s.min_cluster_share:g}% of the persons."
        )
    if "lca" in s.methods:
        yield f"Latent class analysis, which comorbase adds, chose up to {s.max_classes} classes by BIC."
    yield (
        f"Consensus was measured in {s.resamples} subsamples of {100 * s.resample_share:g}%, and clusters with p ≥ "
        f"{s.consensus_alpha:g} became outliers. The gain in BIC was compared with that in {s.shuffles} shuffles that "
        "keep each person's number of codes and each code's prevalence. Clusters were compared with the rest by odds "
        f"ratios and, for lab values within {s.lab_window_months} months, by Mann-Whitney tests, at a false discovery "
        f"rate of {100 * s.fdr:g}%."
    )


def _risk(s: SimpleNamespace, data: Material) -> Iterator[str]:
    target = f"{s.target_days} days" if s.target_days else f"{s.target_months} months"
    split = f"{1 - s.validation_share - s.test_share:.0%}, {s.validation_share:.0%} and {s.test_share:.0%}"
    yield (
        "The analysis follows a study in Scientific Reports (2025, doi 10.1038/s41598-025-18079-7). The cohort was "
        f"{s.cohort}. An instance was {s.observation_months} months of observation, a buffer of {s.buffer_months} "
        f"months and a target window of {target}."
    )
    if s.start:
        yield f"The first observation began on {s.start}, and each further one {s.step_months} months later."
    if not data("risk.outcomes")["fitted"].any():
        yield "No model was fitted."
        return
    yield f"Persons were split into training, validation and test sets ({split})" + (
        f", with test instances from {s.test_from} and all others before it." if s.test_from else "."
    )
    yield (
        f"XGBoost was trained with instances without the outcome undersampled to {s.undersample:g}:1, tuned in "
        f"{s.trials} trials, averaged over {s.restarts} restarts and recalibrated on the validation set, beside a "
        f"logistic baseline. Limits come from {s.resamples:,} resamples of the test persons. Features were ranked by "
        "SHAP values."
    )
    if s.fairness:
        yield (
            f"Fairness was audited by {', '.join(s.fairness)}, with ratios from {s.epsilon:g} to {1 / s.epsilon:.3g} "
            "accepted."
        )
