"""The statistics whose limits come from resampling the test persons."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from comorbase.analyses.risk.settings import BASELINE, EVERYONE, Risk
from comorbase.analyses.risk.workers import in_parallel
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.udf import metrics


class Tests(NamedTuple):
    """One outcome's test instances, by rising key. Persons are numbered from 0."""

    outcome: str
    keys: np.ndarray
    persons: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    prior: np.ndarray
    risks: dict[str, np.ndarray]


def _tests(ctx: Context[Risk]) -> Iterator[Tests]:
    query = "SELECT outcome, list(DISTINCT model) FROM work.risk_tests GROUP BY outcome ORDER BY outcome"
    for outcome, models in ctx.rows(query):
        rows = "SELECT {} FROM work.risk_tests WHERE outcome = ? AND model = ? ORDER BY instance_key"
        shared = ctx.arrays(rows.format("instance_key, person_key, label, weight, prior_outcome"), [outcome, BASELINE])
        keys, persons, labels, weights, prior = map(np.asarray, shared.values())
        risks = {model: ctx.arrays(rows.format("risk"), [outcome, model])["risk"] for model in sorted(models)}
        yield Tests(outcome, keys, np.unique(persons, return_inverse=True)[1], labels, weights, prior, risks)


@step("risk.evaluate", reads="work.risk_tests risk.models", writes="risk.metrics", keys="resamples study.seed")
def evaluate(ctx: Context[Risk]) -> None:
    stages = dict(ctx.rows("SELECT DISTINCT model, stage FROM risk.models"))
    resamples, seed = ctx.settings.resamples, ctx.study.seed

    def work(tests: Tests) -> list[dict[str, Any]]:
        labels, persons, weights, free = tests.labels, tests.persons, tests.weights, ~tests.prior
        found = metrics.performance(
            labels, tests.risks, persons, weights, baseline=BASELINE, resamples=resamples, seed=seed
        )
        return [
            {
                "outcome": tests.outcome,
                "model": model,
                "stage": stages[model],
                "persons": int(persons.max()) + 1,
                "event_persons": len(np.unique(persons[labels == 1])),
                "instances": len(labels),
                "events": int(labels.sum()),
                "censored_persons": len(np.unique(persons[weights == 0])),
                "censored": int((weights == 0).sum()),
                "expected": float(risks.sum(dtype=np.float64)),
                "predicted": float(risks.mean(dtype=np.float64)),
                "auc_outcome_free": metrics.auc(labels[free], risks[free], weights[free]),
                **found[model],
            }
            for model, risks in tests.risks.items()
        ]

    for rows in in_parallel(work, list(_tests(ctx)), ctx.threads):
        ctx.write("risk.metrics", rows)


class Grouping(NamedTuple):
    attribute: str
    names: list[str]
    """The groups, with the reference first."""
    keys: np.ndarray
    groups: np.ndarray


def _groupings(ctx: Context[Risk]) -> Iterator[Grouping]:
    query = "SELECT DISTINCT attribute, group_name, reference FROM work.risk_groups ORDER BY 1, 3 DESC, 2"
    known = ctx.rows(query)
    for attribute in dict.fromkeys(attribute for attribute, *_ in known):
        names = [name for other, name, _ in known if other == attribute]
        query = """
            SELECT instance_key, list_position(?, group_name) - 1 AS place FROM work.risk_groups
            WHERE attribute = ? ORDER BY instance_key
        """
        yield Grouping(attribute, names, *map(np.asarray, ctx.arrays(query, [names, attribute]).values()))


def _limits(
    tests: Tests, groupings: list[Grouping], thresholds: np.ndarray, weights: list[np.ndarray], seed: int, model: str
) -> list[dict[str, Any]]:
    tables = []
    for attribute, names, keys, groups in groupings:
        held = groups[np.searchsorted(keys, tests.keys)]
        count = metrics.Confusions(tests.labels, tests.risks[model], tests.persons, tests.weights, held, thresholds)
        cells = np.concatenate([count(batch) for batch in weights], axis=-1)
        if attribute == EVERYONE:
            benefit = metrics.net_benefit(cells[0], cells[1], cells.sum(axis=0), thresholds[:, None])
            found = {"net_benefit": metrics.limits(benefit)}
        else:
            found = metrics.ratio_limits(cells, 0, seed)
        bounds = np.stack(list(found.values()), axis=1)
        metric, group, step = np.indices(bounds.shape[1:]).reshape(3, -1)
        same = {"outcome": tests.outcome, "model": model, "attribute": attribute}
        tables.append(
            {name: [value] * len(step) for name, value in same.items()}
            | {"metric": np.array(list(found))[metric], "group_name": np.array(names)[group], "step": step + 1}
            | {"lower": bounds[0].ravel(), "upper": bounds[1].ravel()}
        )
    return tables


@step(
    "risk.resample_groups",
    reads="work.risk_tests work.risk_groups risk.thresholds",
    writes="work.risk_limits",
    keys="resamples study.seed",
)
def resample_groups(ctx: Context[Risk]) -> None:
    groupings, seed = list(_groupings(ctx)), ctx.study.seed
    for tests in _tests(ctx):
        query = "SELECT threshold FROM risk.thresholds WHERE outcome = ? ORDER BY step"
        thresholds = ctx.arrays(query, [tests.outcome])["threshold"]
        weights = list(metrics.resample_weights(tests.persons.max() + 1, ctx.settings.resamples, seed))
        for tables in in_parallel(
            partial(_limits, tests, groupings, thresholds, weights, seed), tests.risks, ctx.threads
        ):
            for table in tables:
                ctx.write("work.risk_limits", table)
