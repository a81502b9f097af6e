"""Search the smoothing and the minIDP threshold of each model order, and store the best models."""

import json
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np
import optuna

from comorbase.analyses.phenotypes import persons
from comorbase.analyses.phenotypes.periods import SUBJECT
from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.engine.context import Context
from comorbase.engine.steps import Skip, step
from comorbase.errors import UserError
from comorbase.udf.assignment import Assignment
from comorbase.udf.crossing import crossed
from comorbase.udf.mnb_scores import Confusion, CrossValidation

FEWEST_TARGETS = 3
"""Over two targets, every correlation of coefficients is 1 or -1."""

CANDIDATES = """
    SELECT itemset, size, support, min_idp FROM phenotypes.itemsets WHERE size = 1 OR min_idp >= ?
    ORDER BY size DESC, min_idp DESC, support DESC, itemset
"""


@dataclass(frozen=True)
class Trial:
    model_order: int
    trial: int
    alpha: float
    min_idp: float
    candidates: int
    features: int
    f1: float
    f1_new: float


class Search:
    """What the trials share."""

    def __init__(self, ctx: Context[Phenotypes]) -> None:
        self.ctx, self.section = ctx, ctx.settings
        self.persons = cohort = persons.Persons(ctx)
        self.itemsets = ctx.arrays(CANDIDATES, [self.section.min_idp_range[0]])
        if overlapping := set(ctx.rows("SELECT category, other FROM work.overlapping_categories")):
            # Two categories that share a code go together by definition.
            sets = ([cohort.item_categories[item] for item in name.split()] for name in self.itemsets["itemset"])
            apart = np.array([overlapping.isdisjoint(combinations(categories, 2)) for categories in sets])
            self.itemsets = {name: column[apart] for name, column in self.itemsets.items()}
        self.candidates = cohort.candidates(self.itemsets["itemset"])
        threads = -(-ctx.threads // self.section.max_order)
        self.validation = CrossValidation(cohort.targets, cohort.folds, cohort.known, threads)
        self._hopeless: dict[int, np.ndarray] = {}
        self._last: dict[int, tuple[int, Assignment]] = {}

    def assign(self, order: int, min_idp: float) -> tuple[int, Assignment]:
        """The number of candidates of this order and threshold, and their assignment. Ask for the lowest one first.

        The largest sets lead the list by falling minIDP, so one that is dropped there is dropped at every threshold.
        """
        size = self.itemsets["size"]
        chosen = (size == 1) | ((size <= order) & (self.itemsets["min_idp"] >= min_idp))
        offered = int(chosen.sum())
        if order not in self._last or self._last[order][0] != offered:
            chosen[self._hopeless.get(order, [])] = False
            self._last[order] = offered, self.candidates.assign(self.section.min_support, chosen)
        kept = self._last[order][1].kept
        if order not in self._hopeless:
            self._hopeless[order] = np.setdiff1d(np.flatnonzero(size == order), kept)
        features = len(kept)
        if features > self.section.max_features:
            raise UserError(
                f"{self.ctx.study.path.name}: [phenotypes] gives {features:,} features at order {order} and min_idp "
                f"{min_idp:g}, more than max_features = {self.section.max_features:,}. Raise min_support (now "
                f"{self.section.min_support}) or the start of min_idp_range; or raise max_features, knowing that the "
                "network's time and memory grow with its square."
            )
        return self._last[order]

    def trials(self, pool: ThreadPoolExecutor) -> list[list[Trial]]:
        """Each order's trials. An order's next trial depends on its last, but the orders can run side by side."""
        done: list[list[Trial]] = [[] for _ in range(self.section.max_order)]
        turns = deque(self._trials(order, pool, trials) for order, trials in enumerate(done, 1))
        while turns:
            self.ctx.progress(sum(map(len, done)), self.section.max_order * self.section.trials)
            if next(turn := turns.popleft(), None):
                turns.append(turn)
        return done

    def _trials(self, order: int, pool: ThreadPoolExecutor, done: list[Trial]) -> Iterator[Future[Trial]]:
        """Start one order's trials in turn, and give way while each runs."""
        section = self.section
        ranges = {"alpha": section.alpha_range} | ({"min_idp": section.min_idp_range} if order > 1 else {})
        count = section.trials if any(low < high for low, high in ranges.values()) else 1
        sampler = optuna.samplers.TPESampler(
            seed=self.ctx.study.seed + order, n_startup_trials=max(3, min(10, count // 3))
        )
        study = optuna.create_study(direction="maximize", sampler=sampler)
        for number in range(1, count + 1):
            asked = study.ask()
            values = {name: asked.suggest_float(name, *limits, log=True) for name, limits in ranges.items()}
            yield (running := pool.submit(self._replayed, order, number, values))
            done.append(running.result())
            study.tell(asked, done[-1].f1)

    def _replayed(self, order: int, number: int, values: dict[str, float]) -> Trial:
        """A trial that a killed run finished is read from its file."""
        file = self.ctx.checkpoints / f"trial_{order}_{number}.json"
        if not file.exists():
            trial = self._trial(order, number, **values)
            file.with_suffix(".part").write_text(json.dumps(asdict(trial)), encoding="utf-8")
            file.with_suffix(".part").replace(file)
        return Trial(**json.loads(file.read_text(encoding="utf-8")))

    def _trial(self, order: int, number: int, alpha: float, min_idp: float = 0.0) -> Trial:
        offered, assignment = self.assign(order, min_idp)
        confusion = self.validation.confusion(assignment.features, alpha)
        return Trial(order, number, alpha, min_idp, offered, len(assignment.kept), confusion.f1, confusion.f1_new)

    def refit(self, best: Trial) -> tuple[Assignment, Confusion, Confusion]:
        """A trial's assignment, with its counts among held-out persons and among those whom it is trained on."""
        assignment = self.assign(best.model_order, best.min_idp)[1]
        held_out, trained = (self.validation.confusion(assignment.features, best.alpha, out) for out in (True, False))
        return assignment, held_out, trained

    def store(self, best: Trial, selected: bool, refitted: tuple[Assignment, Confusion, Confusion]) -> dict[str, float]:
        """Write an order's best model, and give its training scores. The selected one also gets persons and counts."""
        ctx, ((kept, features), confusion, trained) = self.ctx, refitted
        ctx.write("work.phenotype_confusion", _numbered(best, "target_key", confusion._asdict()))
        described = {name: column[kept] for name, column in self.itemsets.items()}
        described |= {"feature": described["itemset"], "persons": np.diff(features.indptr)}
        del described["itemset"]
        ctx.write("work.phenotype_model_features", _numbered(best, "feature_key", described))
        if selected:
            rows, keys = features.tocoo().coords
            ctx.write("work.phenotype_person_features", {"person_key": self.persons.keys[rows], "feature_key": keys})
            both = crossed(features, self.persons.targets).astype(np.int32)
            keys, targets = both.nonzero()
            ctx.write("work.phenotype_counts", {"feature_key": keys, "target_key": targets, "persons": both[both > 0]})
        return {"f1_train": trained.f1, "f1_new_train": trained.f1_new}


def _numbered(trial: Trial, key: str, columns: dict[str, Any]) -> dict[str, Any]:
    rows = len(columns["persons"])
    return {"model_order": np.full(rows, trial.model_order), key: np.arange(rows), **columns}


@step(
    "phenotypes.search",
    reads=[
        persons.READS,
        "phenotypes.itemsets settings.phenotype_targets work.phenotype_floor work.overlapping_categories",
    ],
    writes=[
        "phenotypes.trials work.phenotype_confusion work.phenotype_model_features",
        "work.phenotype_person_features work.phenotype_counts",
    ],
    keys="max_order min_support trials alpha_range min_idp_range model_order max_features study.seed",
)
def search_models(ctx: Context[Phenotypes]) -> None:
    section = ctx.settings
    _check_targets(ctx)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    search = Search(ctx)
    orders = range(1, section.max_order + 1)
    with ThreadPoolExecutor(ctx.threads) as pool:
        # The lowest threshold gives the most features, so a model that is too large is refused before any trial.
        list(pool.map(lambda order: search.assign(order, section.min_idp_range[0]), reversed(orders)))
        trials = search.trials(pool)
        best = [max(of_order, key=lambda trial: trial.f1) for of_order in trials]
        selected = best[section.model_order - 1] if section.model_order else max(best, key=lambda trial: trial.f1)
        refitted = zip(best, pool.map(search.refit, best), strict=True)
        trained = {trial: search.store(trial, trial is selected, fitted) for trial, fitted in refitted}
    rows = [trial for of_order in trials for trial in of_order]
    ctx.write(
        "phenotypes.trials",
        [asdict(row) | trained.get(row, {}) | {"best": row in best, "selected": row is selected} for row in rows],
    )
    if section.max_order > 1 and selected.model_order == 1 and not section.model_order:
        ctx.note(
            SUBJECT,
            "sets of diagnoses predict no better than single ones, so the network is of single items. Set model_order "
            "to see a network of sets all the same.",
        )


def _check_targets(ctx: Context[Phenotypes]) -> None:
    limits = ctx.rows("SELECT usual_floor, fold_floor, folds FROM settings.phenotype_targets, work.phenotype_floor")
    if not limits:
        raise Skip(
            "the data have no dates and no order of stays, so there is nothing to predict and no network. "
            "phenotypes.itemsets counts all of each person's diagnoses."
        )
    [(usual, floor, folds)] = limits
    [(targets, least)] = ctx.rows("SELECT count(*), min(least_in_fold) FROM phenotypes.targets")
    if targets < FEWEST_TARGETS:
        [(cohort,)] = ctx.rows("SELECT count(*) FROM phenotypes.cohort")
        raise Skip(
            f"too little data for a network: among the cohort's {cohort:,} persons, {targets} diagnoses have at least "
            f"{floor} persons in each of the {folds} folds, and {FEWEST_TARGETS} are needed. Lengthen the periods in "
            "[phenotypes], or lower min_target_persons."
        )
    if least < usual:
        ctx.note(
            SUBJECT,
            f"too few diagnoses have {usual} persons in every fold, so that floor is lowered to {floor}, which gives "
            f"{targets:,} targets. Set min_target_persons to fix the floor.",
        )
