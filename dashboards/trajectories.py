"""Which diagnoses follow which, the paths that they make, and which go together."""

from html import unescape

import streamlit as st

from comorbase.analyses.trajectories import panels
from comorbase.charts.theme import titled
from comorbase.server import data
from comorbase.server import parts as ui
from comorbase.sqltext import literal

titles = data.EXACT.titles


def offered(view: str, first: str, second: str) -> dict[str, str]:
    held = data.query(f"SELECT DISTINCT unnest([{first}, {second}]) AS category FROM {view} ORDER BY 1")
    return {code: titled(code, titles.get(code)) for code in held.frame["category"]}


def search(view: str, first: str, second: str) -> str:
    """A condition on the view's rows, from a category that may be left empty."""
    code = ui.search("Diagnosis", "code", offered(view, first, second), "Search by code or name")
    return f"{literal(code)} IN ({first}, {second})" if code else "true"


def ordered() -> bool:
    if not (found := data.has("trajectories.pairs")):
        said = data.of_steps("notes", ["trajectories"])["message"]
        ui.notice("No ordered pairs", *(said if len(said) else ["No pair has as many persons as min_persons."]))
    return found


def flow() -> None:
    if not ordered():
        return
    busiest = data.rows(panels.FLOW.asking(limit=1))
    codes = offered("trajectories.pairs", "earlier", "later")
    code = ui.choose("Diagnosis", "code", codes, busiest.first().earlier if len(busiest) else None, 420)
    panel = panels.flow_through(code)
    rows = data.rows(panel, category=code)

    def clicked() -> None:
        for point in st.session_state[f"chart flow {code}"].selection.points[:1]:
            ui.remember("code", unescape(point.get("customdata") or code))

    title, caption = panel.words(rows)
    with ui.card(title, f"{caption} Click a dot to follow it." if len(rows) else "It is in no directed pair.", rows):
        if len(rows):
            ui.plot(f"flow {code}", panel.figure(rows), on_select=clicked, selection_mode="points")
    ui.side_by_side(panels.BEFORE, panels.AFTER, earlier=code, later=code)


def pairs() -> None:
    if ordered():
        ui.show(panels.DIRECTED.asking(only=f"directed AND {search('trajectories.pairs', 'earlier', 'later')}"))


def paths() -> None:
    if not ordered():
        return
    groups = data.rows(panels.GROUPS)
    if not len(groups):
        ui.notice("No paths", "No chain of directed pairs has as many persons as min_persons.")
        return
    with ui.controls():
        through = search("trajectories.steps", "earlier", "later")
        names = {row.path_group: f"{row.path_group}: {row.commonest_path}" for row in groups.frame.itertuples()}
        group = ui.search("Group", "group", names, "All groups", 260)
        length = ui.search("Length", "length", {size: str(size) for size in (3, 4, 5)}, "Any", 120)
    wanted = [f"path_group = {group}"] * bool(group) + [f"length = {length}"] * bool(length) + [through]
    steps = "trajectories.paths JOIN trajectories.steps USING (path)"
    only = f"path IN (SELECT path FROM {steps} WHERE {' AND '.join(wanted)})"
    ui.show(panels.TIMELINES.asking(only=only), panels.PATHS.asking(only=only), panels.GROUPS)


def together() -> None:
    only = search("trajectories.together", "category_a", "category_b")
    ui.show(panels.TOGETHER.asking(only=only), panels.ALL_TOGETHER.asking(only=only))


ui.heading("Trajectories", "Which diagnoses are recorded after which, and which go together.")
if data.has("trajectories.together") or data.has("trajectories.pairs"):
    ui.tabs({"Before and after": flow, "Directed pairs": pairs, "Paths": paths, "Together": together})
    ui.notes("trajectories")
elif data.EXACT.settings.get("trajectories"):
    ui.absent("No trajectories", "A pair needs as many persons as min_persons in [trajectories].", "", "trajectories")
else:
    ui.absent("No trajectories", "Add this section to the study file, and refresh.", "[trajectories]", "trajectories")
