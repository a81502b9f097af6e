"""The matched comparison and the pairwise view."""

import numpy as np
import pandas as pd

from comorbase.disclosure.curves import curve
from comorbase.disclosure.rules import (
    Count,
    Declarations,
    Derived,
    Label,
    Mean,
    Protection,
    PValue,
    Rate,
    Ratio,
    Rest,
    Share,
    Time,
    person_level,
)


def _crude(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series, pd.Series]:
    both, only_a, only_b, neither = (rows[name] for name in ("persons_both", "only_a", "only_b", "neither"))
    a, b, everyone = both + only_a, both + only_b, both + only_a + only_b + neither
    phi = (both * everyone - a * b) / np.sqrt(a * b * (everyone - a) * (everyone - b))
    return both * everyone / (a * b), phi, both * neither / (only_a * only_b)


# Ten controls to a set would give the exact number of sets, so what is matched is counted by its sets.
VIEWS: Declarations = {
    **person_level("phenotypes", "members matches"),
    "phenotypes.groups": Protection("index_code title cluster label name features arm", Count("persons")),
    "phenotypes.matching": Protection(
        "index_code arm cluster label per_set", Count("persons left_out"), Count("matched", persons="sets")
    ),
    "phenotypes.balance": Protection(
        "index_code stage variable level arm",
        Count("persons", persons="sets"),
        Count("cases", persons="case_sets", of="persons"),
        Share("share", "cases", "persons"),
        Mean("mean sd", sd="sd"),
        Mean("standardised_difference", sd=1, needs="cases fewest"),
        listed="sets holders",
    ),
    "phenotypes.comparison": Protection(
        "index_code measure outcome title arm cluster",
        Count("persons", persons="sets"),
        Count("cases", of="persons"),
        Time("person_years", "persons"),
        Share("share", "cases", "persons"),
        Rate("rate", "cases", "person_years", per=1000),
        listed="sets holders",
    ),
    "phenotypes.contrasts": Protection(
        "index_code measure outcome title arm versus descriptive",
        Count("cases versus_cases"),
        Ratio("ratio lower upper"),
        PValue("p_value q_value"),
        listed="holders",
    ),
    "phenotypes.survival": curve("index_code arm", "survival"),
    "phenotypes.pairs": Protection(
        "category_a title_a category_b title_b dagger_asterisk",
        Count("persons_both"),
        Rest("only_a", "persons_both"),
        Rest("only_b", "persons_both"),
        Rest("neither", "persons_both only_a only_b"),
        Derived("relative_risk phi odds_ratio", _crude),
        Mean("expected"),
        Ratio("adjusted_odds_ratio adjusted_lower adjusted_upper"),
        PValue("p_value q_value"),
        Count("a_first b_first same_day"),
        PValue("order_p_value order_q_value", needs="a_first b_first"),
        Label("came_first", needs="a_first b_first"),
    ),
}
