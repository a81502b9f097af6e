"""The report's account of the seed, and of the software that computed each result."""

import pandas as pd

from comorbase.engine.provenance import Provenance, Software, installed, listed, spelled, titles
from comorbase.report.page import Material, Page

AT_EXPORT = ("comorbase", "duckdb", "numpy", "pandas", "scipy", "statsmodels")
"""What evaluates the views and recomputes the protected figures."""


def write(page: Page, data: Material) -> None:
    made = data.provenance
    page.heading(4, "Software")
    page.text(
        " ".join(
            filter(None, [data.citation, f"The seed was {made.settings['seed']}.", _versions(made), _at_export(made)])
        )
    )
    if made.held:
        page.text(_held(made), "warning")
    if len(made.software) > 1:
        with page.folded("The steps that each set of versions computed"):
            rows = [(_own(made, software), ", ".join(sorted(software.steps))) for software in made.software]
            page.grid("Steps", pd.DataFrame(rows, columns=["Versions", "Steps"]))


def _own(made: Provenance, software: Software) -> str:
    common = made.common
    return spelled({name: version for name, version in software.libraries.items() if name not in common})


def _versions(made: Provenance) -> str:
    text = f"Versions: {spelled(made.common)}."
    for software in made.software:
        shared = {section for other in made.software if other is not software for section in other.sections}
        parts = listed("part of " * (section in shared) + titles()[section] for section in software.sections)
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
    text = f"The last refresh held back changes to {listed(titles()[section] for section in made.held)}."
    return f"{text} These methods give the settings that made the results, which are not all the study file's."
