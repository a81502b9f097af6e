"""The report's methods for patient subgroups."""

from collections.abc import Iterator
from types import SimpleNamespace

from comorbase.report.page import Material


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


METHODS = {"Patient subgroups": _subgroups}
