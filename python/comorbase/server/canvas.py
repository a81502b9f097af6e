"""A chart of thousands of dots, on a canvas. Its zoom and the dot that was clicked live in the address."""

import streamlit as st

from comorbase.assets import DASHBOARDS
from comorbase.charts.theme import Figure
from comorbase.server.choices import remember


def canvas(figure: Figure, key: str) -> None:
    """Draw the figure's lines, dots and labels. A click puts its dot's customdata in the address, under `key`."""
    _mounted(figure.to_json(validate=False), key)


@st.fragment
def _mounted(figure: str, key: str) -> None:
    """A zoom runs only this again."""
    script = (DASHBOARDS / "canvas.js").read_text(encoding="utf-8")
    component = st.components.v2.component("canvas", js=script, isolate_styles=False)
    told = component(key="canvas", data={"figure": figure}, on_view_change=lambda: None, on_click_change=lambda: None)
    if told.view:
        remember("zoom", None if told.view == "whole" else told.view)
    if told.click:
        remember(key, told.click)
        st.rerun()
