"""The one list of analyses. Generic code asks this module, and names none of them.

An analysis is a package whose `__init__` holds ANALYSIS. Its steps are the functions marked `@step`, in any of its
modules. The other parts are modules with fixed names, each optional and loaded on first use: see `Part`.
"""

import importlib
import importlib.util
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from types import ModuleType
from typing import Literal

NAMES = (
    "registry",
    "codes",
    "burden",
    "trajectories",
    "cohorts",
    "indices",
    "effects",
    "phenotypes",
    "subgroups",
    "risk",
)
"""In the order of the pages and of the report."""

Part = Literal["settings", "disclosure", "panels", "report", "methods", "functions", "starter"]


@dataclass(frozen=True)
class Analysis:
    section: str
    """The key of the study file that turns it on. --select applies a section whole."""
    title: str
    """The section in running text, as in "the risk models"."""
    always: bool = False
    """Whether it runs even where its section is empty."""
    pages: Mapping[str, str] = field(default_factory=dict)
    """Its files in dashboards/, each with its title."""
    sizes: Mapping[str, str] = field(default_factory=dict)
    """What meta.size_history follows from one refresh to the next, each as a query for a subject and a count."""


def get(name: str) -> Analysis:
    return importlib.import_module(f"{__name__}.{name}").ANALYSIS


def every() -> dict[str, Analysis]:
    return {name: get(name) for name in NAMES}


def parts(part: Part) -> Iterator[tuple[Analysis, ModuleType]]:
    """This module of each analysis that has it."""
    for name, analysis in every().items():
        if importlib.util.find_spec(module := f"{__name__}.{name}.{part}"):
            yield analysis, importlib.import_module(module)
