"""Every panel draws from the synthetic demo, from exact rows and from protected rows."""

from dataclasses import replace

import pandas as pd
import pytest

from comorbase import panels
from comorbase.charts import curves
from comorbase.disclosure import HIDDEN, protected_tables, settings_for
from comorbase.panels.cells import html_table
from comorbase.report.page import Material
from comorbase.warehouse.older import connect_as_today

FAULTS = {f"registry.{name}" for name in ("rules", "rejects", "unknown_codes", "outside_life", "outside_coverage")}
"""The demo's data are clean, so these have no rows."""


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
            assert chart.data and {trace.type for trace in chart.data} <= {"bar", "scatter", "heatmap"}, name
            assert not panel.figure(replace(rows, frame=rows.frame.head(0))).data, name
        else:
            cells, _ = panel.cells(rows)
            assert len(cells) == len(rows) and not cells.isin(["nan", "<NA>", "None"]).any(axis=None), name
    assert seen >= {name for name, panel in panels.defined().items() if source.offers(panel.query)} - FAULTS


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
