"""The report's account of the seed, and of the software that computed each result."""

import pandas as pd

from comorbase.report.page import Material, Page
from comorbase.warehouse.provenance import Provenance, Software, installed, listed, spelled

PARTS = {
    "source": "the data",
    "codes": "the code tables",
    "cohorts": "the cohorts and indices",
    "phenotypes": "the phenotypes",
    "subgroups": "the subgroups",
    "risk": "the risk models",
    "views": "the study's own queries",
}
AT_EXPORT = ("comorbase", "duckdb", "numpy", "pandas", "scipy", "statsmodels")
"""What evaluates the views and recomputes the protected figures."""


def write(page: Page, data: Material) -> None:
    made = data.provenance
    page.heading(4, "Software")
    page.text(" ".join(filter(None, [data.citation, _seed(made), _versions(made), _at_export(made)])))
    if made.held:
        page.text(_held(made), "warning")
    if len(made.software) > 1:
        with page.folded("The steps that each set of versions computed"):
            rows = [(_own(made, software), ", ".join(sorted(software.steps))) for software in made.software]
            page.grid("Steps", pd.DataFrame(rows, columns=["Versions", "Steps"]), [False, False])


def _seed(made: Provenance) -> str:
    seeds = made.seeds if made.mixed else {}
    if len(set(seeds.values())) > 1:
        return f"The seed was {listed(f'{seed} for {PARTS[section]}' for section, seed in seeds.items())}."
    return f"The seed was {next(iter(seeds.values()), made.settings['seed'])}."


def _own(made: Provenance, software: Software) -> str:
    common = made.common
    return spelled({name: version for name, version in software.libraries.items() if name not in common})


def _versions(made: Provenance) -> str:
    text = f"Versions: {spelled(made.common)}."
    for software in made.software:
        shared = {section for other in made.software if other is not software for section in other.sections}
        parts = listed("part of " * (section in shared) + PARTS[section] for section in software.sections)
        if own := _own(made, software):
            text += f" For {parts}: {own}."
    return text


def _at_export(made: Provenance) -> str:
    versions = made.versions
    now = {
        name: version for name, version in installed().items() if name in AT_EXPORT and versions.get(name) != version
    }
    return f"The views were read, and the protected figures computed, with {spelled(now)}." if now else ""


def _held(made: Provenance) -> str:
    text = f"The last refresh held back changes to {listed(PARTS[section] for section in made.held)}."
    if not made.mixed:
        return f"{text} These methods give the settings that made the results, which are not all the study file's."
    return (
        f"{text} A named code list may therefore differ between the analyses, and [codes] is not among the settings "
        "below. A refresh without --select gives them all the same lists."
    )
