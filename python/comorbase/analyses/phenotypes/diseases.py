"""Which diseases are examined, and the phenotypes of each."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from comorbase.analyses.codes.members import members
from comorbase.analyses.phenotypes import persons
from comorbase.analyses.phenotypes.plan import with_network
from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.engine.context import Context
from comorbase.engine.steps import Skip, step
from comorbase.udf import company
from comorbase.udf.assignment import Candidates
from comorbase.udf.relabel import keep_numbers

MOST_EXAMINED = 100
Mask = NDArray[np.bool_]


class Found(NamedTuple):
    clusters: NDArray[np.integer]
    """Of the persons with the disease."""
    features: NDArray[np.object_]
    companions: dict[str, Any]
    splits: list[dict[str, Any]]
    reason: str
    """Why there are no phenotypes, if there are none."""


@step(
    "phenotypes.find",
    reads=[
        persons.HISTORY_READS,
        "settings.phenotype_targets store.codes store.source codes.categories",
        "work.code_categories",
    ],
    writes="settings.index_codes phenotypes.diseases phenotypes.companions phenotypes.splits work.comparison_holders",
    keys=[
        "index_codes default_index_codes phenotypes_from",
        "companion_ratio min_support resolution study.codes study.seed",
    ],
    adapt=with_network,
)
def find_phenotypes(ctx: Context[Phenotypes]) -> None:
    section = ctx.settings
    wanted = section.default_index_codes if section.index_codes is None else len(section.index_codes)
    if not wanted:
        return
    if not ctx.rows("FROM settings.phenotype_targets"):
        raise Skip("the data have no dates and no order of stays, so no phenotype can be tested.")
    studied = persons.histories(ctx, "studied")
    method = _OfNetwork(ctx, studied) if section.phenotypes_from == "network" else _WithinDisease(ctx, studied)
    done = 0
    for code, title, categories in _diseases(ctx, studied):
        ctx.progress(done, wanted, code)
        named = np.isin(studied.categories, categories)
        sick = studied.histories.held @ named.astype(np.int32) > 0
        found = method.find(code, named, sick) if sick.any() else None
        count = len(np.unique(found.clusters[found.clusters >= 0])) if found else 0
        reason = None if count > 1 else found.reason if found else "Nobody who is studied has it in the feature period."
        disease = {"index_code": code, "title": title}
        ctx.write("settings.index_codes", [disease | {"category": category} for category in categories])
        verdict = {"persons": int(sick.sum()), "phenotypes": 0 if reason else count, "reason": reason}
        ctx.write("phenotypes.diseases", [disease | verdict])
        if reason and section.index_codes:
            ctx.note(code, f"No phenotypes. {reason}")
        if found and not reason:
            placed = {"person_key": studied.keys[sick], "cluster": found.clusters, "feature": found.features}
            for table, columns in (("work.comparison_holders", placed), ("phenotypes.companions", found.companions)):
                ctx.write(table, columns | {"index_code": pa.repeat(code, len(columns["cluster"]))})
            ctx.write("phenotypes.splits", [{"index_code": code, **split} for split in found.splits])
            if (done := done + 1) == wanted:
                break
    if not done and section.index_codes is None:
        ctx.note("phenotypes", "None of the commonest categories has phenotypes. phenotypes.diseases says why.")


def _diseases(ctx: Context[Phenotypes], studied: persons.Diagnosed) -> Iterator[tuple[str, str | None, list[str]]]:
    """Each index code with its title and categories."""
    titles = dict(ctx.rows("SELECT category, title FROM codes.categories"))
    if ctx.settings.index_codes is None:
        holders = studied.histories.held.sum(axis=0, dtype=np.int64)
        commonest = np.argsort(-holders, kind="stable")[:MOST_EXAMINED]
        for category in studied.categories[commonest[holders[commonest] >= 2 * ctx.settings.min_support]]:
            yield category, titles.get(category), [category]
        return
    lists = ctx.study.codes
    for code in dict.fromkeys(
        code.upper() if code.upper() in titles and code not in lists else code for code in ctx.settings.index_codes
    ):
        held = [code]
        if code in lists or code not in titles:
            keys = [member.code_key for member in members(ctx, code, "[phenotypes] index_codes")]
            query = "SELECT DISTINCT category FROM work.code_categories WHERE code_key IN (SELECT unnest(?)) ORDER BY 1"
            if held := [category for (category,) in ctx.rows(query, [keys])]:
                ctx.note(code, f"Phenotypes take whole categories, so {code} stands for all of {', '.join(held)}.")
        yield code, titles.get(held[0]) if len(held) == 1 else ", ".join(held) or None, held


class _WithinDisease:
    def __init__(self, ctx: Context[Phenotypes], studied: persons.Diagnosed) -> None:
        self.ctx, self.studied = ctx, studied

    def find(self, code: str, named: Mask, sick: Mask) -> Found:
        section, studied = self.ctx.settings, self.studied
        if min(sick.sum() // 2, (~sick).sum()) < section.min_support:
            reason = "Too few persons have it, or lack it: each phenotype needs min_support, and so do the others."
            return Found(np.array([], int), np.array([], object), {}, [], reason)
        rng = np.random.default_rng([self.ctx.study.seed, *code.encode()])
        limits = section.companion_ratio, section.min_support, section.resolution
        found = company.find(studied.histories, sick, studied.related @ named > 0, rng, *limits)
        names = studied.categories[found.companions]
        old = dict(self.ctx.previous("SELECT feature, cluster FROM phenotypes.companions WHERE index_code = ?", [code]))
        number = np.full(len(names) + 2, company.NONE)  # The last place serves NONE.
        order = np.argsort(found.clusters, kind="stable")
        number[found.clusters[order]] = keep_numbers(names[order], found.clusters[order], old.keys(), old.values())
        holders = studied.histories.held[sick][:, found.companions].sum(axis=0, dtype=np.int64)
        companions = {"feature": names, "cluster": number[found.clusters], "persons": holders, "ratio": found.ratios}
        splits = [
            {"cluster": int(number[a]), "versus": int(number[b]), "gain": gain, "z": z}
            for a, b, gain, z in found.splits
        ]
        if len(names) < 2:
            reason = "Fewer than two diagnoses are clearly commoner with it than in similar persons without it."
        elif found.proposed < 2:
            reason = "The diagnoses that go with it also go with each other: they are one kind of company."
        else:
            reason = "No split into groups of enough persons foretold new diagnoses better than one group did."
        return Found(
            number[found.members], np.array([*studied.categories, None])[found.leading], companions, splits, reason
        )


class _OfNetwork:
    """The paper's phenotypes: the cluster of a person's first feature that holds the disease."""

    def __init__(self, ctx: Context[Phenotypes], studied: persons.Diagnosed) -> None:
        self.categories = studied.categories
        self.names, self.clusters = ctx.arrays(
            "SELECT feature, cluster FROM phenotypes.clusters ORDER BY feature_key"
        ).values()
        rows = ctx.rows(
            """SELECT list(item_key) FROM phenotypes.feature_items JOIN phenotypes.items USING (item)
               GROUP BY feature_key ORDER BY feature_key"""
        )
        self.items = np.array([(*sorted(keys), -1, -1, -1)[:4] for (keys,) in rows])
        person_keys, item_keys = ctx.arrays(
            """SELECT DISTINCT person_key, item_key FROM work.phenotype_records WHERE in_features
               AND person_key IN (SELECT person_key FROM work.phenotype_persons WHERE studied)"""
        ).values()
        held = persons.matrix_of(studied.keys, person_keys, item_keys, 2 * len(self.categories))
        self.taken, self.assigned = Candidates(held, self.items).assign(1)

    def find(self, code: str, named: Mask, sick: Mask) -> Found:
        # The two roles of a category have the keys 2k and 2k + 1.
        columns = np.flatnonzero(np.append(named, False)[self.items[self.taken] // 2].any(axis=1))
        holding, (rows, places) = self.taken[columns], self.assigned[:, columns].nonzero()
        first = np.full(len(sick), len(self.names))
        np.minimum.at(first, rows, holding[places])
        holders = np.bincount(places, minlength=len(holding))
        companions = {"feature": self.names[holding], "cluster": self.clusters[holding], "persons": holders}
        placed = np.append(self.clusters, company.NONE)[first[sick]], np.array([*self.names, None])[first[sick]]
        return Found(*placed, companions, [], "Its persons fall in fewer than two clusters of the network.")
