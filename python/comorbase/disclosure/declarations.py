"""How each public view is protected, or why it is withheld. A view that is not declared cannot be exported."""

from functools import cache

from comorbase import analyses
from comorbase.disclosure.rules import Declarations


@cache
def subjects() -> list[Declarations]:
    """The views of one section share the names of their tallies, and are protected together."""
    found: dict[str, Declarations] = {}
    for analysis, disclosure in analyses.parts("disclosure"):
        found.setdefault(analysis.section, {}).update(disclosure.VIEWS)
    return list(found.values())


@cache
def declarations() -> Declarations:
    return {view: declared for subject in subjects() for view, declared in subject.items()}
