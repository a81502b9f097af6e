"""How each public view is protected, or why it is withheld. A view that is not here cannot be exported."""

from comorbase.disclosure.rules import Declarations
from comorbase.disclosure.views import cohorts, comparison, phenotypes, registry, risk, subgroups

INTERNAL_SCHEMAS = ("store", "work", "settings", "meta")
"""These hold the records and the machinery. None of their relations is exported."""

SUBJECTS = (registry.VIEWS, cohorts.VIEWS, phenotypes.VIEWS | comparison.VIEWS, subgroups.VIEWS, risk.VIEWS)
"""The views of one subject share the names of their tallies, and are protected together."""

DECLARED: Declarations = {view: declared for subject in SUBJECTS for view, declared in subject.items()}
