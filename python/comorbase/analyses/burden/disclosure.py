"""One rule serves every measure: the numerator and the denominator are protected, and the rest is recomputed."""

from comorbase.disclosure.rules import (
    Count,
    Declarations,
    Derived,
    Estimate,
    Protection,
    Rate,
    Reason,
    Share,
)
from comorbase.udf.wald import wilson

_GROUPS = "sex age_band"
_RATE = Rate("rate lower upper", "cases", "person_years")
_LIMITS = Derived("lower upper", lambda rows: wilson(rows["cases"], rows["persons"]))


def _share(keys: str, *more: Derived, part: str = "cases", whole: str = "persons") -> Protection:
    return Protection(keys, Count(whole), Count(part, of=whole), Share("share", part, whole), *more, listed=part)


VIEWS: Declarations = {
    # Within one year a person adds at most one person-year, so these are rounded as persons are.
    "burden.incidence": Protection(f"disease year {_GROUPS}", Count("cases person_years"), _RATE),
    "burden.by_age": Protection(f"disease {_GROUPS}", Count("cases"), Count("person_years", persons="cases"), _RATE),
    "burden.prevalence": _share(f"disease year {_GROUPS}", _LIMITS),
    "burden.multimorbid": _share(f"year {_GROUPS}", _LIMITS),
    "burden.multimorbidity": _share(f"year {_GROUPS} conditions", part="persons", whole="population"),
    "burden.combinations": _share("year combination conditions"),
    "burden.standardised": Protection(
        "disease measure year sex", Count("cases"), Estimate("value lower upper", events="cases")
    ),
    "burden.diseases": Protection("disease title", listed="cases"),
    "burden.basis": Protection("denominator standard standardised_ages", Reason("reason")),
}
NOTES = ("There are cases, but no rates or shares", "Dates are shifted, so calendar years mean nothing")
