"""Whether the results on a page are current, and why a page has none."""

import streamlit as st

from comorbase.engine.build import UPSTREAM_SKIPPED
from comorbase.server import data
from comorbase.server.text import notice, tag

MOST_STALE = 3
_UNDATED = {
    "none": 'The data have no dates (calendar = "none"), and this needs them.',
    "order": 'The data have no dates, only the order of stays (calendar = "order"), and this needs them.',
}


def warn_if_stale() -> None:
    """What every page says first."""
    if not (status := data.status()):
        return
    refreshed = f"These results are from the refresh of {data.last_run().finished:%Y-%m-%d at %H:%M} UTC."
    if status.problem:
        notice("A refresh would stop", status.problem, refreshed, tone="warning")
    elif status.behind:
        stale = sorted(status.stale, key=lambda item: not item.certain)
        lines = [f"{item.step}: {item.reason}" for item in stale[:MOST_STALE]]
        lines += [f"and {len(stale) - MOST_STALE} more, which comorbase status lists"] * (len(stale) > MOST_STALE)
        notice("Stale: run comorbase refresh", f"{refreshed} {'. '.join(lines)}.", tone="warning")
    if status.failure:
        notice("The last refresh failed", "{time} UTC: {message}".format(**status.failure), tone="warning")


def undated(title: str, order_serves: bool = False) -> bool:
    """Whether the data have no dates, nor an order of stays where that serves. If so it says that no setting helps."""
    calendars = data.query("SELECT calendar FROM store.source").frame["calendar"]
    reasons = calendars[(calendars != "order") | (not order_serves)].map(_UNDATED).dropna()
    for reason in reasons:
        notice(title, reason)
    return bool(len(reasons))


def absent(title: str, remedy: str, example: str, *subjects: str, needs_dates: bool = False) -> None:
    """Say why there are no results: no dates, the reasons of the skipped steps, or the setting that produces them."""
    if needs_dates and undated(title):
        return
    skips = data.of_steps("skips", subjects)
    if len(skips) and (skips["skipped"] == UPSTREAM_SKIPPED).all():
        skips = data.of_steps("skips", [""])
    skips = skips[skips["skipped"] != UPSTREAM_SKIPPED].drop_duplicates("skipped")
    reasons = [f"The step {row.step} was skipped: {row.skipped}" for row in skips.itertuples()]
    # Where a step was skipped, the section of the example is in the study already.
    advice = "" if reasons and example else remedy
    notice(title, *reasons, advice, tone="warning" if reasons else "plain")
    if example and not reasons:
        st.code(example, "toml")


def notes(*subjects: str) -> None:
    """What the refresh said about these steps."""
    rows = data.of_steps("notes", subjects)
    if len(rows):
        with st.expander(f"Notes from the refresh ({len(rows)})"):
            lines = (tag("li", f"{row.subject}: {row.message}") for row in rows.head(200).itertuples())
            st.html(f"<ul>{''.join(lines)}</ul>")
