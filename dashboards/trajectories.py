"""Which diagnoses follow which, the paths that they make, and which go together."""

from html import unescape

import streamlit as st

from comorbase.analyses.trajectories import panels
from comorbase.server import data
from comorbase.server import parts as ui
from comorbase.sqltext import literal

_ENDS = "earlier later"


def ordered() -> bool:
    if not (found := data.has("trajectories.pairs")) and not ui.undated("No ordered pairs", order_serves=True):
        said = data.of_steps("notes", ["trajectories"])["message"]
        ui.notice("No ordered pairs", *(said if len(said) else ["No pair has as many persons as min_persons."]))
    return found


def flow() -> None:
    if not ordered():
        return
    busiest = data.rows(panels.FLOW.asking(limit=1))
    codes = data.categories("trajectories.pairs", _ENDS)
    code = ui.diagnosis(codes, busiest.first().earlier if len(busiest) else codes[0])
    panel = panels.flow_through(code)
    rows = data.rows(panel, category=code)

    def clicked() -> None:
        for point in st.session_state[f"chart flow {code}"].selection.points[:1]:
            ui.remember("code", unescape(point.get("customdata") or code))

    title, caption = panel.words(rows)
    with ui.card(title, f"{caption} Click a dot to follow it." if len(rows) else "It is in no directed pair.", rows):
        if len(rows):
            ui.plot(f"flow {code}", panel.figure(rows), on_select=clicked, selection_mode="points")
    ui.show(panels.BEFORE, panels.AFTER, earlier=code, later=code)


def pairs() -> None:
    if ordered():
        ui.show(panels.DIRECTED.involving(ui.diagnosis(data.categories("trajectories.pairs", _ENDS)), _ENDS))


def paths() -> None:
    if not ordered():
        return
    groups = data.rows(panels.GROUPS)
    if not len(groups):
        ui.notice("No paths", "No chain of directed pairs has as many persons as min_persons.")
        return
    with ui.controls():
        code = ui.diagnosis(data.categories("trajectories.steps", _ENDS))
        names = {row.path_group: f"{row.path_group}: {row.commonest_path}" for row in groups.frame.itertuples()}
        group = ui.search("Group", "group", names, "All groups", 260)
        length = ui.search("Length", "length", {size: str(size) for size in (3, 4, 5)}, "Any", 120)
    wanted = [f"path_group = {group}"] * (group is not None) + [f"length = {length}"] * bool(length)
    wanted += [f"{literal(code)} IN (earlier, later)"] if code else []
    fixed = {}
    if wanted:
        steps = "trajectories.paths JOIN trajectories.steps USING (path)"
        found = data.query(f"SELECT DISTINCT path FROM {steps} WHERE {' AND '.join(wanted)} ORDER BY path")
        fixed = {"path": found.frame["path"].tolist()}
    ui.show(panels.TIMELINES.asking(fixed=fixed), panels.PATHS.asking(fixed=fixed), panels.GROUPS)


def together() -> None:
    code = ui.diagnosis(data.categories("trajectories.together", ends := "category_a category_b"))
    ui.show(panels.TOGETHER.involving(code, ends), panels.ALL_TOGETHER.involving(code, ends))


ui.heading("Trajectories", "Which diagnoses are recorded after which, and which go together.")
if data.has("trajectories.together") or data.has("trajectories.pairs"):
    ui.tabs({"Before and after": flow, "Directed pairs": pairs, "Paths": paths, "Together": together})
    ui.notes("trajectories")
elif data.EXACT.settings.get("trajectories"):
    ui.absent("No trajectories", "A pair needs as many persons as min_persons in [trajectories].", "", "trajectories")
else:
    ui.absent("No trajectories", "Add this section to the study file, and refresh.", "[trajectories]", "trajectories")
