"""The frame around every page: navigation, which warehouse this is, whether it is stale, and the watch for changes."""

from contextlib import suppress

import streamlit as st

from comorbase import analyses
from comorbase.assets import DASHBOARDS
from comorbase.errors import UserError
from comorbase.server import choices, data, state
from comorbase.server import parts as ui
from comorbase.server.text import TOP
from comorbase.warehouse.frozen import citation

first, *others = (page for analysis in analyses.every().values() for page in analysis.pages.items())
PAGES = dict([first, ("disease", "A disease"), *others, ("catalogue", "Catalogue")])


@st.fragment(run_every=2)
def watch(results: object, sources: object) -> None:
    if (data.stamps(), data.source_stamps()) != (results, sources):
        st.rerun()


def describe_warehouse() -> None:
    warehouse, run, rules = data.warehouse(), data.last_run(), data.disclosure()
    ui.text(citation(warehouse) or f"{warehouse.parent.name}/{warehouse.name}")
    ui.text(f"As of {run.finished:%Y-%m-%d %H:%M} UTC")
    if held := data.held_back():
        ui.notice(
            "Changes held back",
            f"The last refresh did not apply the changes to {held}. Their results are from before those changes.",
            tone="warning",
        )
    if isinstance(rules, str):
        ui.notice("Downloads are off", rules, tone="warning")
    else:
        ui.text(
            f"The screen shows exact counts. Downloads hide counts under {rules.min_count} and round the rest to "
            f"multiples of {rules.round_to}."
        )


logo = (DASHBOARDS / "logo.svg").read_text(encoding="utf-8")
# Before the navigation: a sidebar that is drawn before its width has arrived keeps Streamlit's own.
st.set_page_config(page_icon=logo, layout="wide", initial_sidebar_state=220)
# The pages have no icons: Streamlit would fetch the open one from Google, for the browser's tab.
page = st.navigation([st.Page(f"{name}.py", title=title) for name, title in PAGES.items()], expanded=True)
st.set_page_config(page_title=f"{page.title} · comorbase")
st.logo(logo)
st.html(DASHBOARDS / "style.css")
drawn_from, staleness = data.stamps(), st.container()
TOP.set(st.container())
try:
    try:
        with data.reading(), suppress(choices.Unchosen):
            with st.sidebar:
                describe_warehouse()
            page.run()
    except UserError as error:
        ui.notice("This page cannot be shown", str(error), tone="warning")
    with staleness, suppress(UserError):  # last, since it may have to read changed source files
        state.warn_if_stale()
finally:
    with st.sidebar:
        watch(drawn_from, data.source_stamps())
        script = (DASHBOARDS / "restart.js").read_text(encoding="utf-8")
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
        # The last thing drawn. By its number, a program that drives the page tells one run's end from the next's.
        st.session_state["runs"] = st.session_state.get("runs", 0) + 1
        st.html(f'<span data-run="{st.session_state["runs"]}"></span>')
