"""Weigh each instance, so that those who stay covered stand for those who leave during the target window."""

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from comorbase.analyses.risk.settings import Risk
from comorbase.analyses.risk.stored import FEATURES, blocks, demographic, feature_list, feature_matrix
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.udf import logistic
from comorbase.udf.censoring import censoring_weights
from comorbase.udf.risk_model import Sample

WORTH_A_MODEL = 0.02
"""Where a smaller share is censored, who leaves cannot matter much."""
FEWEST, MOST = 50, 10_000
"""Instances that leave, and that stay, in each half of the persons; and instances that a half's model is fitted on."""


def _dropout(ctx: Context[Risk], rows: dict[str, np.ndarray]) -> np.ndarray:
    """Each instance's log-odds of leaving, from a regression on the features of the other half of the persons."""
    keys, persons, censored = rows["instance_key"], rows["person_key"], rows["censored"]
    scores, random = np.zeros(len(keys)), np.random.default_rng(ctx.study.seed)
    halves = random.integers(2, size=persons.max() + 1)[persons]
    # Those whose window an outcome or a death cuts short say little of who would have left.
    stayed = ~censored & (rows["days"] >= rows["days"].max() - 3)
    fewest = min((side & (halves == half)).sum() for side in (censored, stayed) for half in (0, 1))
    if censored.mean() < WORTH_A_MODEL or fewest < FEWEST:
        return scores
    features, models = feature_list(ctx), []
    for half in (0, 1):
        places = np.sort(random.permutation(np.flatnonzero((censored | stayed) & (halves != half)))[:MOST])
        matrix = feature_matrix(ctx, features, keys[places])
        sample = Sample.whole(matrix, censored[places].astype(np.int8), persons=persons[places])
        free = demographic(features, sample.columns)
        models.append(logistic.fit(sample, sample.folds(3, random), least=10, free=free)[0])
    for block, matrix in blocks(ctx, features, keys):
        places = np.searchsorted(keys, block)
        scores[places] = np.choose(halves[places], [model.scores(matrix)[0] for model in models])
    return scores


@step(
    "risk.weigh",
    reads=[*FEATURES, "work.risk_all_labels"],
    writes="work.risk_weights work.risk_retention",
    keys="study.seed",
)
def weigh(ctx: Context[Risk]) -> None:
    query = """
        SELECT instance_key, person_key, days, censored FROM work.risk_all_labels
        WHERE used AND outcome = ? AND (split = 'test') = ? ORDER BY instance_key
    """
    for (outcome,) in ctx.rows("SELECT DISTINCT outcome FROM work.risk_all_labels WHERE used AND censored ORDER BY 1"):
        retained = 1.0
        for is_test in (False, True):  # apart, so that nothing of the test persons reaches a fit
            rows = {name: np.asarray(column) for name, column in ctx.arrays(query, [outcome, is_test]).items()}
            if not rows["censored"].any():
                continue
            with threadpool_limits(1, "blas"):
                weights, chance = censoring_weights(rows["days"], rows["censored"], _dropout(ctx, rows))
            retained, other = min(retained, chance), weights != 1
            found = {"instance_key": rows["instance_key"][other], "weight": weights[other]}
            ctx.write("work.risk_weights", pa.table({"outcome": pa.repeat(outcome, other.sum()), **found}))
        ctx.write("work.risk_retention", [{"outcome": outcome, "retained": retained}])
