"""Every chart draws the exact rows of its view in the synthetic demo, and copes with none."""

import pandas as pd
import pytest

import comorbase
from comorbase.analyses.phenotypes import charts as phenotypes
from comorbase.analyses.phenotypes.comparison import charts as comparison
from comorbase.analyses.risk import charts as risk
from comorbase.analyses.subgroups import charts as subgroups
from comorbase.charts import basic, curves

E66, J45 = "WHERE index_code = 'E66'", "WHERE index_code = 'J45' AND method = 'lca'"
KIDNEY = "WHERE outcome = 'nephropathy'"
FULL = f"{KIDNEY} AND model = 'full'"
GROUPS, SUMMARY = f"phenotypes.groups {E66}", f"subgroups.summary {J45}"
CHARTS = [
    (basic.attrition, ["phenotypes.attrition"], []),
    (phenotypes.network, ["phenotypes.nodes", "phenotypes.edges"], [{}, "cluster", ["E66s"]]),
    (phenotypes.scores, ["phenotypes.scores"], []),
    (phenotypes.synergies, ["phenotypes.synergy_features"], []),
    (phenotypes.pairs, ["phenotypes.pairs"], []),
    (comparison.balance, [f"phenotypes.balance {E66}", GROUPS], []),
    (comparison.shares, [f"phenotypes.comparison {E66}", GROUPS], ["incidence"]),
    (comparison.contrasts, [f"phenotypes.contrasts {E66}", GROUPS], ["later_incidence"]),
    (comparison.survival, [f"phenotypes.survival {E66}", GROUPS], []),
    (subgroups.structure, ["subgroups.structure"], []),
    (
        subgroups.latent_map,
        [f"subgroups.latent JOIN subgroups.members USING (index_code, person_id) {J45}", SUMMARY],
        [],
    ),
    (subgroups.diagnoses, [f"subgroups.contingency {J45}"], []),
    (subgroups.labs, [f"subgroups.labs {J45}"], []),
    (subgroups.age_and_sex, ["subgroups.demographics WHERE index_code = 'J45'"], []),
    (subgroups.survival, [f"subgroups.survival {J45}", SUMMARY], []),
    (subgroups.hazards, [f"subgroups.hazards {J45}", SUMMARY], []),
    (risk.stages, [f"risk.metrics {KIDNEY}"], []),
    (risk.roc, [f"risk.roc {KIDNEY}"], []),
    (risk.precision_recall, [f"risk.roc {KIDNEY}"], []),
    (risk.calibration, [f"risk.calibration {FULL}"], []),
    (risk.decision_curve, [f"risk.decision_curve {KIDNEY}"], []),
    (risk.importance, [f"risk.importance {FULL}"], []),
    (risk.dependence, [f"risk.dependence {FULL} AND rank = 1"], []),
    (risk.fairness, [f"risk.fairness {FULL}"], []),
]


@pytest.fixture(scope="module")
def con(demo):
    with comorbase.connect(demo, functions=False) as con:
        yield con


@pytest.mark.parametrize(
    ("draw", "views", "options"), CHARTS, ids=[f"{c.__module__[17:]}.{c.__name__}" for c, *_ in CHARTS]
)
def test_a_chart_draws_without_webgl(con, draw, views, options):
    frames = [con.execute(f"FROM {view}").df() for view in views]
    chart = draw(*frames, *options)
    assert chart.data and {trace.type for trace in chart.data} <= {"bar", "scatter", "heatmap"}
    assert not draw(*(frame.head(0) for frame in frames), *options).data


def test_numbers_at_risk_are_those_of_the_tick_days():
    rows = pd.DataFrame(
        {"arm": "a", "days": [0, 3, 10, 20], "at_risk": [9, 9, 6, 2], "survival": 1.0, "lower": 1.0, "upper": 1.0}
    )
    table = curves.curves(rows, "arm").data[-1]
    assert (table.x, table.text) == ((0, 7, 14), ("9", "6", "2"))
