"""Every panel draws from the synthetic demo, from exact rows and from protected rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from comorbase import panels
from comorbase.charts import basic, curves, theme
from comorbase.disclosure import HIDDEN, protected_tables, settings_for
from comorbase.panels.cells import html_table, out_of, with_limits
from comorbase.report.page import Material
from comorbase.warehouse.older import connect_as_today

FAULTS = {f"registry.{name}" for name in ("rules", "rejects", "unknown_codes", "outside_life", "outside_coverage")}
FAULTS |= {"registry.queries", "cohorts.withheld", "subgroups.period_hazards", "effects.periods"}
"""The demo's data are clean, plain and have proportional hazards, so these may have no rows."""


@pytest.fixture(scope="module")
def sources(demo):
    with connect_as_today(demo) as con:
        rules = settings_for(demo, con)
        yield {
            "exact": panels.Exact(lambda sql: con.execute(sql).df()),
            "protected": Material.of(con, protected_tables(con, rules), rules, None),
        }


@pytest.mark.parametrize("kind", ["exact", "protected"])
def test_every_panel_draws_without_webgl(sources, kind):
    source, seen = sources[kind], set()
    for name, panel, rows in panels.every(source, most=1):
        seen.add(name)
        assert len(rows) and rows.exact == (kind == "exact"), name
        assert all(words and "{" not in words for words in panel.words(rows)), name
        if isinstance(panel, panels.Chart):
            chart = panel.figure(rows)
            assert chart.data or not rows.exact, name  # all of a protected chart may be hidden
            assert {trace.type for trace in chart.data} <= {"bar", "scatter", "heatmap"}, name
            assert not panel.figure(replace(rows, frame=rows.frame.head(0))).data, name
        else:
            cells, _ = panel.cells(rows)
            assert len(cells) == len(rows) and not cells.isin(["nan", "<NA>", "None"]).any(axis=None), name
    assert seen >= {name for name, panel in panels.defined().items() if source.offers(panel.query)} - FAULTS


def test_a_forest_writes_out_what_lies_at_its_edges():
    rows = pd.DataFrame({"name": list("abc"), "ratio": [0, np.inf, 2], "lower": [0, 3, 1], "upper": [4, np.inf, 4]})
    chart = basic.forest(rows, "name", "ratio")
    assert chart.data[0].marker.symbol == ("triangle-left", "triangle-right", "circle")
    assert [words.text.split()[0] for words in chart.layout.annotations] == ["0", "∞", "2.00"]


def test_stars_are_drawn_among_many_clusters():
    rows = pd.DataFrame({"row": "a", "cluster": range(20), "value": 1.0, "star": [True, False] * 10})
    trace = basic.heatmap(rows, "row", "cluster", "value", mark="star").data[0]
    assert trace.texttemplate and list(trace.text[0]) == ["*", ""] * 10


def test_the_numbers_that_one_would_quote():
    assert with_limits(0, 0, 0, ".1%") == "0.0%"
    assert with_limits(0.0002, 0.0001, 0.0004, ".1%") == "0.02% (0.01% to 0.04%)"
    assert with_limits(0.0003, -0.0001, 0.002, ".1%") == "0.03% (-0.01% to 0.20%)"
    assert list(map(theme.chance, (0.0, 4.1e-39, 0.3))) == ["<1e-300", "4.1e-39", "0.3"]
    assert out_of(pd.DataFrame({"share": [3 / 7], "a": 3, "b": 7}), "share", "a", "b") == ["42.9% (3 of 7)"]
    steps = pd.DataFrame({"step": [1, 2], "rule": ["a", "b"], "persons": 10, "entries": [30, 12]})
    assert "12 entries (-18)" in basic.attrition(steps).data[0].text[1]


def test_a_hidden_cell_is_marked(sources):
    table = panels.defined()["subgroups.contingency"]
    rows = table.rows(sources["protected"], index_code="J45", method="lca")
    marked = table.cells(rows)[0]["Persons"] == HIDDEN
    assert marked.any() and marked.tolist() == rows.frame["cluster_with"].isna().tolist()


def test_a_table_has_subheadings_and_its_text_stays_text():
    html = html_table(pd.DataFrame({"<a>": ["<b>", "1", "2"]}, pd.Index(["<i>", "<i>", "Next"], name="section")))
    assert html.count('class="section"') == 2 and not any(tag in html for tag in ("<a>", "<b>", "<i>"))


def test_numbers_at_risk_are_those_of_the_tick_days():
    rows = pd.DataFrame(
        {"arm": "a", "days": [0, 3, 10, 20], "at_risk": [9, 9, 6, 2], "survival": 1.0, "lower": 1.0, "upper": 1.0}
    )
    table = curves.curves(rows, "arm").data[-1]
    assert (table.x, table.text) == ((0, 7, 14), ("9", "6", "2"))
