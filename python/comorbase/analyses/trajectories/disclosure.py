"""What may leave of the pairs and the paths."""

from comorbase.analyses.registry import together_views
from comorbase.disclosure.rules import (
    Count,
    Declarations,
    Estimate,
    Figure,
    Label,
    Mean,
    Protection,
    PValue,
    Quantile,
    Ratio,
)

VIEWS: Declarations = {
    "trajectories.together": together_views.PROTECTION,
    "trajectories.pairs": Protection(
        "earlier earlier_title later later_title",
        Count("persons"),
        Mean("expected"),
        Ratio("rate_ratio lower upper"),
        Ratio("age_sex_ratio age_sex_lower age_sex_upper"),
        PValue("p_value q_value order_q_value"),
        Label("directed"),
        Figure("reverse_ratio", needs="persons reverse_persons", digits=1),
    ),
    "trajectories.paths": Protection(
        "path length",
        Count("persons"),
        Quantile("median_days"),
        Label("path_group"),
        Count("deaths", of="persons"),
        Estimate("mortality mortality_lower mortality_upper", events="deaths"),
    ),
    "trajectories.steps": Protection("path step earlier later", Count("persons"), Quantile("median_days")),
    "trajectories.groups": Protection("commonest_path", Count("persons"), Label("path_group"), Figure("paths")),
}
NOTES = (
    "read the ratios for age and sex beside them",
    "There are no directed pairs or paths",
    "Directed pairs and paths need dates",
)
