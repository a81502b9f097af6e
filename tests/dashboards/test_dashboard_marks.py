"""Every chart has one mark for each row of its query, also where values are null, infinite or zero."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from comorbase import panels
from comorbase.analyses.burden.charts import along
from comorbase.charts import basic, curves, flow
from comorbase.warehouse.older import connect_as_today

CHARTS = {name: panel for name, panel in panels.defined().items() if isinstance(panel, panels.Chart)}
COUNTS = {"persons", "entries", "instances", "rows", "cases", "deaths", "at_risk", "median_days"}
SETTINGS = {"epsilon"}
FURNITURE = {"jump", "act on everyone"}
"""Traces that stand for no row, beside those that the pointer skips: bands, links and numbers at risk."""


LEADING = {
    "effects.balance": (25, "variable"),
    "phenotypes.ratios": (10, "outcome"),
    "phenotypes.shares": (10, "outcome"),
    "risk.importance": (15, "feature"),
    "subgroups.labs": (25, "test"),
    "subgroups.odds_ratios": (25, "variable"),
    "subgroups.prevalence": (25, "variable"),
}
"""Charts of the leading values of a column, and how many their captions promise."""


def cells(rows):
    return ((rows["cluster"] >= 0) & (rows.get("kind", "diagnosis") == "diagnosis")).sum()


def after_the_washout(rows):
    time = basic.finite(rows["person_years"])
    return len(rows) - (20 * time < time.groupby(rows["sex"]).transform("max")).sum()


def sides(rows):
    category = rows.loc[rows["persons"].idxmax(), "earlier"]
    return sum(min(10, (rows[end] == category).sum()) for end in ("earlier", "later"))


def closest(rows):
    return 2 * min(15, (~rows["dagger_asterisk"]).sum())


WANTED = {
    "burden.crude.incidence": after_the_washout,
    "phenotypes.balance": lambda rows: len(rows.query("arm != 'smaller' and variable != 'region' and level != 'M'")),
    "phenotypes.pairs": closest,
    "phenotypes.scores": lambda rows: 3 * len(rows),
    "phenotypes.synergies": lambda rows: min(12, len(rows)),
    "risk.fairness": lambda rows: (rows["group_name"] != rows["reference_group"]).sum(),
    "risk.roc": lambda rows: len(rows) + 2 * rows["model"].nunique(),  # with the corners
    "subgroups.labs": cells,
    "subgroups.odds_ratios": cells,
    "subgroups.prevalence": cells,
    "subgroups.structure": lambda rows: 2 * len(rows),
    "trajectories.flow": sides,
    "trajectories.timelines": lambda rows: (rows.groupby("path", sort=False).size().head(15) + 1).sum(),
    "trajectories.together": closest,
}
"""Where a row has several marks, or the caption says which rows are drawn. Any other chart has one for each row."""


def marks(chart):
    """How many things a chart has drawn at a place that its axes hold."""

    def placed(value):
        return isinstance(value, str) or (value is not None and bool(np.isfinite(value)))

    for axis in (chart.layout.xaxis, chart.layout.yaxis):
        assert all(map(placed, axis.range or ()))
    found = 0
    for trace in chart.data:
        if trace.type == "heatmap":
            found += sum(
                placed(z) or bool(text)
                for line in zip(trace.z, trace.text, strict=True)
                for z, text in zip(*line, strict=True)
            )
        elif trace.hoverinfo != "skip" and trace.name not in FURNITURE:
            sizes = trace.marker.size if trace.type == "scatter" else None
            assert not isinstance(sizes, tuple) or all(map(placed, sizes))
            found += sum(placed(x) and placed(y) for x, y in zip(trace.x, trace.y, strict=True))
    return found


def spoiled(rows, turn):
    """Of every five rows, one has no numbers, and the others have infinite ones, zeros and their own."""
    rows = rows.copy()
    for place, name in enumerate(sorted(set(rows.select_dtypes("number")) - SETTINGS)):
        kind = (np.arange(len(rows)) + turn * place) % 5
        if name in COUNTS:
            rows[name] = rows[name].astype(float).mask(kind == 1)
        elif pd.api.types.is_float_dtype(rows[name]):
            rows[name] = np.select([kind == n for n in (1, 2, 3, 4)], [np.nan, np.inf, -np.inf, 0], rows[name])
    return rows


@pytest.fixture(scope="module")
def drawn(demo):
    """The rows of each chart, for its first choice."""
    with connect_as_today(demo) as con:
        source = panels.Exact(lambda sql: con.execute(sql).df())
        yield {name: rows for name, _, rows in panels.every(source, most=1, kind=panels.Chart)}


@pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning")
@pytest.mark.parametrize("name", CHARTS)
def test_a_chart_has_a_mark_for_every_row(drawn, name):
    def of(table, otherwise=None):
        return table.get(name) or table.get(name.rpartition(".")[0], otherwise)

    def figure(frame):
        return CHARTS[name].figure(replace(drawn[name], frame=frame))

    rows, wanted = drawn[name].frame, of(WANTED, len)
    if of(LEADING):
        most, key = of(LEADING)
        assert str(most) in CHARTS[name].words(drawn[name])[1]
        assert len(figure(rows).layout.yaxis.tickvals) == min(most, rows[key].nunique())
        rows = rows[rows[key].isin(rows[key].unique()[:most])]
    for frame in (rows, spoiled(rows, 0), spoiled(rows, 1)):
        assert marks(figure(frame)) == wanted(frame) > 0


@pytest.mark.parametrize(
    "draw",
    [
        lambda rows: basic.forest(rows, "name", "value"),
        lambda rows: basic.bars(rows, "name", "value"),
        lambda rows: basic.columns(rows, "name", "value"),
        lambda rows: basic.columns(rows, "value", "place"),
        lambda rows: basic.lines(rows, "place", "value", markers=True),
        lambda rows: basic.lines(rows, "value", "place", markers=True),
        lambda rows: basic.heatmap(rows.assign(one="one"), "name", "one", "value"),
        lambda rows: curves.curves(rows.assign(days=rows["place"], at_risk=9, lower=0, upper=1), "name", "value"),
    ],
)
def test_each_kind_of_chart_has_a_mark_for_every_row(draw):
    rows = pd.DataFrame({"name": list("abcde"), "place": range(5), "value": [2, 0, np.inf, np.nan, 0.5]})
    assert marks(draw(rows)) == len(rows)


def test_the_flow_of_persons_has_a_box_for_every_rule():
    rows = pd.DataFrame({"step": range(4), "rule": list("abcd"), "persons": [90, 90, 0, None]})
    chart = flow.flow(flow.stages(rows, least=8))
    assert [text.partition("<")[0] for text in chart.data[0].text[::2]] == list("abcd")
    assert len(chart.layout.shapes) == len(chart.data[0].text) == 2 * len(rows) - 1


def test_unknown_sex_and_age_are_drawn_and_do_not_stretch_the_axis():
    rows = pd.DataFrame({"sex": ["F", "F", "unknown"], "age_band": ["5-9", "unknown", "5-9"], "rate": [2, 1, 90]})
    chart = along(rows.assign(lower=rows["rate"] / 2, upper=rows["rate"] * 2), "age_band", "rate", "", 1)
    women, unknown = chart.data
    assert marks(chart) == 3 and women.x[-1] == "unknown" and women.y == (2, None, 1)
    assert (unknown.y[0], unknown.marker.symbol[0]) == (4, "triangle-up") and "90" in unknown.hovertext[0]
