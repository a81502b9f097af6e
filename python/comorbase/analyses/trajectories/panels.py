"""Pairs with a direction, paths, and pairs that go together."""

from functools import partial
from typing import Any

from comorbase.analyses.registry import together_views
from comorbase.analyses.trajectories import charts
from comorbase.charts.theme import titled
from comorbase.panels import Chart, Query, Rows, Table

MOST_ROWS = 2000
_NO_CAUSE = "That one is recorded first shows no cause."
_RATIO = "The ratio compares with persons of the same sex, age and period who have as many other diagnoses."
_STEPS = Query("trajectories.steps", order="path, step")


def _ends(rows: Rows) -> dict[str, Any]:
    return {end: list(map(titled, rows.frame[end], rows.frame[f"{end}_title"])) for end in ("earlier", "later")}


def _spelled(column: str) -> Any:
    def derive(rows: Rows) -> dict[str, Any]:
        """A category's name may hold spaces, so the steps say where each ends."""
        titles, words = rows.source.titles, dict[str, str]()
        for step in rows.beside(_STEPS).itertuples():
            earlier, later = (titled(end, titles.get(str(end))) for end in (step.earlier, step.later))
            words[str(step.path)] = f"{words.get(str(step.path), earlier)} → {later}"
        return {column: [words.get(path, path) for path in rows.frame[column]]}

    return derive


def _titled(words: str, key: str, rows: Rows) -> str:
    category = rows.choice.get(key)
    return f"{words} {titled(category, rows.source.titles.get(category))}" if category else words


FLOW = Chart(
    Query("trajectories.pairs", only="directed", order="persons DESC, earlier, later"),
    partial(_titled, "Before and after", "category"),
    f"The directed pairs with the most persons, up to {charts.MOST_NEIGHBOURS} on each side. {_RATIO} {_NO_CAUSE}",
    charts.flow,
    uses=lambda rows: {"category": rows.choice.get("category")},
)
DIRECTED = Table(
    Query("trajectories.pairs", only="directed", order="lower DESC, earlier, later", limit=MOST_ROWS),
    "Directed pairs",
    f"By the ratio's lower 95% limit. {_RATIO} Each ratio is clearly above that of the reverse order. {_NO_CAUSE}",
    {"earlier": "Recorded first", "later": "Then", "persons": "Persons", "rate_ratio lower upper": "Rate ratio:.2f"}
    | {"reverse_ratio": "In reverse:.2f", "age_sex_ratio": "For age and sex only:.2f", "q_value": "q:.1e"},
    derive=_ends,
    empty="No pair has a clear direction.",
)
_NEIGHBOURS = {"persons": "Persons", "rate_ratio lower upper": "Rate ratio:.2f", "directed": "Directed"}
_NEIGHBOURS |= {"age_sex_ratio": "For age and sex only:.2f"}
_RAISED = "Every pair whose ratio is clearly above 1. One that is not directed may be as strong in the reverse order."
BEFORE, AFTER = (
    Table(
        Query("trajectories.pairs", by=own, only="q_value <= 0.05 AND rate_ratio > 1", order=f"lower DESC, {other}"),
        partial(_titled, f"Recorded {word}", own),
        _RAISED,
        {other: "Diagnosis"} | _NEIGHBOURS,
        derive=_ends,
    )
    for word, own, other in (("before", "later", "earlier"), ("after", "earlier", "later"))
)
PATHS = Table(
    Query("trajectories.paths", order="persons DESC, path", limit=MOST_ROWS),
    "Paths",
    "Each step is a directed pair, and the persons took every step in order. Mortality is the risk of dying within "
    "the window after the last diagnosis, with 95% limits; it is not adjusted for age.",
    {"path": "Path", "persons": "Persons", "median_days": "Median days:,.0f", "deaths": "Deaths"}
    | {"mortality mortality_lower mortality_upper": "Mortality:.0%", "path_group": "Group"},
    derive=_spelled("path"),
    empty="No path has enough persons.",
)
TIMELINES = Chart(
    Query("trajectories.steps", order="persons DESC, path, step"),
    "The commonest paths over time",
    f"Up to {charts.MOST_PATHS} paths. The distance between two diagnoses is the median time of that step, among those "
    "who took the whole path.",
    charts.timelines,
    uses=lambda rows: {"titles": rows.source.titles, "exact": rows.exact},
)
GROUPS = Table(
    Query("trajectories.groups", order="path_group"),
    "Groups of paths",
    "The communities in the graph that the paths make.",
    {"path_group": "Group", "paths": "Paths", "commonest_path": "Its commonest path", "persons": "Persons on it"},
    derive=_spelled("commonest_path"),
)
TOGETHER, ALL_TOGETHER = together_views.panels("trajectories.together")


def flow_through(category: str) -> Chart:
    """FLOW for one category, which is also to be given as the choice `category`."""
    return FLOW.involving(category, "earlier later")
