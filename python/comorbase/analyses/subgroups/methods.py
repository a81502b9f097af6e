"""The report's methods for patient subgroups."""

from collections.abc import Iterator
from types import SimpleNamespace

from comorbase.analyses.subgroups.panels import allowed_for
from comorbase.report.code_lists import Uses, under
from comorbase.report.page import Material


def _subgroups(s: SimpleNamespace, data: Material) -> Iterator[str]:
    recorded = vars(s).get  # a warehouse of an earlier release lacks the newer keys
    yield "The analysis follows Koskinen et al. (2022, doi 10.1038/s41598-022-23090-3)."
    dated = data.source["calendar"] in ("shared", "shifted")
    if dated:
        newborn = " or coverage from birth" * ("follow_to" in vars(s))
        period = (f" from {s.index_start}" if s.index_start else "") + (f" until {s.index_end}" if s.index_end else "")
        yield (
            f"Persons entered at their first index event{period}, after {s.washout_months} months of coverage"
            f"{newborn}, and were described by their diagnoses of the next {s.window_months} months."
        )
    else:
        yield "Persons with the index disease were described by all their diagnoses."
    if data("subgroups.structure").empty:
        yield "No disease had enough persons and diagnoses to be clustered."
        return
    yield f"Diagnoses of under {100 * s.min_prevalence:g}% of them were left out" + (
        "." if s.all_chapters else ", as were chapters O to Z."
    )
    if recorded("profile_commonest"):
        yield f"Only the registry's {s.profile_commonest} commonest categories counted."
    kept = max((allowed_for(row) for row in data("subgroups.structure").itertuples()), key=len)
    yield (
        "A disease counted as having subgroups if the gain in BIC of latent classes over one class was clearly above "
        f"that in up to {s.shuffles} shuffles that keep each code's prevalence and the effects of {kept}."
    )
    if "vae" in s.methods:
        yield (
            f"A variational autoencoder ({s.hidden_units} hidden units, {s.latent_dimensions} latent dimensions) was "
            f"followed by HDBSCAN, with clusters of at least {100 * s.min_cluster_share:g}% of the persons."
            + f" The most typical of {recorded('trainings')} trainings was kept." * (recorded("trainings", 1) > 1)
            + " Outliers joined the nearest cluster." * (not recorded("keep_outliers", True))
        )
    if "lca" in s.methods:
        yield f"Latent class analysis, which comorbase adds, chose up to {s.max_classes} classes by BIC."
    limit = recorded("min_stability")
    yield (
        f"Consensus was measured in {'up to ' * recorded('stop_early', False)}{s.resamples} subsamples of "
        f"{100 * s.resample_share:g}%, and clusters with p ≥ {s.consensus_alpha:g}"
        + (f", or a consensus or Jaccard index under {limit:g}," if limit else "")
        + " became outliers."
    )
    labs = ""
    if len(data("subgroups.labs")):
        within = " within sex and age group (van Elteren)" * recorded("adjust_labs", False)
        labs = f" and, for lab values within {s.lab_window_months} months, by Mann-Whitney tests{within}"
    yield f"Clusters were compared with the rest by odds ratios{labs}, at a false discovery rate of {100 * s.fdr:g}%."
    if len(data("subgroups.hazards")):
        end = "their last encounter" if recorded("follow_to") == "last_encounter" else "the end of their coverage"
        yield (
            f"Persons were followed for death from the end of the diagnosis window until {end}, and clusters compared "
            "by Cox regression."
            + " Where hazards were not proportional (p < 0.01), ratios are given by period."
            * ("follow_to" in vars(s))
        )


def code_lists(s: SimpleNamespace, data: Material) -> Uses:
    return under(vars(s), ("index_codes", "exclude_codes"), "subgroups")


METHODS = {"Patient subgroups": _subgroups}
