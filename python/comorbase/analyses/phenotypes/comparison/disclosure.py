"""The matched comparison and the pairwise view."""

from comorbase.analyses.registry import together_views
from comorbase.disclosure.curves import curve
from comorbase.disclosure.rules import (
    Count,
    Declarations,
    Figure,
    Label,
    Mean,
    Order,
    Protection,
    PValue,
    Rate,
    Ratio,
    Share,
    Time,
    person_level,
)

# Ten controls to a set would give the exact number of sets, so what is matched is counted by its sets.
VIEWS: Declarations = {
    **person_level("phenotypes", "members matches"),
    "phenotypes.diseases": Protection("index_code title", Count("persons"), Label("phenotypes reason")),
    "phenotypes.companions": Protection("index_code feature cluster", Count("persons"), Figure("ratio", 1)),
    "phenotypes.splits": Protection("index_code cluster versus", Figure("gain z")),
    "phenotypes.traits": Protection(
        "index_code cluster category title",
        Order("rank", within="index_code cluster"),
        Count("members others"),
        Count("persons", of="members"),
        Count("other_persons", of="others"),
        Share("share", "persons", "members"),
        Share("other_share", "other_persons", "others"),
        listed="persons",
    ),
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
        PValue("p_value q_value proportional_p"),
        Figure("bias"),
        Label("withheld"),
        listed="holders",
    ),
    "phenotypes.survival": curve("index_code arm", "survival"),
    "phenotypes.pairs": together_views.PROTECTION,
}
