"""The frame around every page: navigation, which warehouse this is, and the watch for a refresh."""

import streamlit as st

from comorbase import analyses
from comorbase.assets import DASHBOARDS
from comorbase.errors import UserError
from comorbase.server import data
from comorbase.server import parts as ui
from comorbase.warehouse.connection import warehouse_path
from comorbase.warehouse.frozen import citation

PAGES = {name: title for analysis in analyses.every().values() for name, title in analysis.pages.items()}
PAGES["catalogue"] = "Catalogue"


@st.fragment(run_every=2)
def watch(drawn_from: object) -> None:
    if data.stamps() != drawn_from:
        st.rerun()


def describe_warehouse() -> None:
    warehouse, run, rules = warehouse_path(data.study()), data.last_run(), data.disclosure()
    ui.text(citation(warehouse) or f"{warehouse.parent.name}/{warehouse.name}")
    ui.text(f"As of {run.finished:%Y-%m-%d %H:%M} UTC")
    if held := data.held_back():
        ui.notice(
            "Changes held back",
            f"The last refresh did not apply the changes to {held}. Their results are from before those changes.",
            tone="warning",
        )
    if rules:
        ui.text(
            f"The screen shows exact counts. Downloads hide counts under {rules.min_count} and round the rest to "
            f"multiples of {rules.round_to}."
        )
    else:
        ui.notice("Downloads are off", "The study file has a mistake. The overview names it.", tone="warning")


logo = (DASHBOARDS / "logo.svg").read_text(encoding="utf-8")
# The pages have no icons: Streamlit would fetch the open one from Google, for the browser's tab.
page = st.navigation([st.Page(f"{name}.py", title=title) for name, title in PAGES.items()])
st.set_page_config(page_title=f"{page.title} · comorbase", page_icon=logo, layout="wide", initial_sidebar_state=235)
st.logo(logo)
st.html(DASHBOARDS / "style.css")
with st.sidebar:
    watch(data.stamps())
try:
    with st.sidebar:
        describe_warehouse()
    page.run()
except UserError as error:
    ui.notice("This page cannot be shown", str(error), tone="warning")
