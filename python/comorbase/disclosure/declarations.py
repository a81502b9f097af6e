"""How each public view is protected, or why it is withheld. A view that is not declared cannot be exported."""

from functools import cache

from comorbase import analyses
from comorbase.disclosure.rules import Declarations


@cache
def declarations() -> Declarations:
    return {view: declared for _, module in analyses.parts("disclosure") for view, declared in module.VIEWS.items()}
