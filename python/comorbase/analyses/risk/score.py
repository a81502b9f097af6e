"""Give every instance its calibrated risks."""

from collections import defaultdict
from functools import partial

import numpy as np
import pyarrow as pa

from comorbase.analyses.risk.outcomes import SPLITS
from comorbase.analyses.risk.settings import BASELINE, Risk
from comorbase.analyses.risk.stored import FEATURES, MODELS, Stored, blocks, feature_list, labels_of, stored_models
from comorbase.analyses.risk.workers import in_parallel
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.udf.metrics import auc


def _scores(matrix: np.ndarray, rows: dict[str, np.ndarray], stored: Stored) -> np.ndarray:
    return stored.model.scores_of(matrix, rows[stored.outcome], stored.columns)


@step("risk.score", reads=[*FEATURES, *MODELS, "work.risk_labels"], writes="work.risk_scores risk.restarts")
def score(ctx: Context[Risk]) -> None:
    features = feature_list(ctx)
    models = stored_models(ctx, features)
    labelled = {outcome: labels_of(ctx, outcome, *SPLITS) for outcome in {stored.outcome for stored in models}}
    everyone = np.unique(np.concatenate([rows["instance_key"] for rows in labelled.values()]))
    tested = defaultdict(list)
    for keys, matrix in blocks(ctx, features, everyone):
        here = {outcome: np.isin(rows["instance_key"], keys) for outcome, rows in labelled.items()}
        rows = {
            outcome: np.searchsorted(keys, labelled[outcome]["instance_key"][held]) for outcome, held in here.items()
        }
        present = [stored for stored in models if len(rows[stored.outcome])]
        for stored, scores in zip(
            present, in_parallel(partial(_scores, matrix, rows), present, ctx.threads), strict=True
        ):
            size = scores.shape[1]
            names = {"outcome": pa.repeat(stored.outcome, size), "model": pa.repeat(stored.name, size)}
            risks = {"instance_key": keys[rows[stored.outcome]], "risk": stored.model.risk_of(scores)}
            ctx.write("work.risk_scores", pa.table(names | risks))
            if stored.name != BASELINE:
                is_test = labelled[stored.outcome]["is_test"][here[stored.outcome]]
                tested[stored.outcome, stored.name].append(scores[:, is_test])
        ctx.progress(int(np.searchsorted(everyone, keys[-1])) + 1, len(everyone))
    for (outcome, model), parts in tested.items():
        labels, weights = (labelled[outcome][name][labelled[outcome]["is_test"]] for name in ("label", "weight"))
        restarts = enumerate(np.concatenate(parts, axis=1), 1)
        key = {"outcome": outcome, "model": model}
        ctx.write(
            "risk.restarts", [key | {"restart": n, "auc": auc(labels, scores, weights)} for n, scores in restarts]
        )
