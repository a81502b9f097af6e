"""Cluster every index disease, and store the members, tests and models."""

from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed

from comorbase.analyses.subgroups import checkpoints
from comorbase.analyses.subgroups.background import background, site_column
from comorbase.analyses.subgroups.settings import Clustering, Subgroups
from comorbase.engine.cluster_numbers import highest_number
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.udf.relabel import keep_numbers
from comorbase.udf.subgroup_model import OUTLIER, dump, longest_prefix

MIN_FEATURES = 3  # with fewer, two latent classes cannot be told from one
MAX_PERSONS = 2_000_000  # the consensus index visits every pair
THREADS_PER_DISEASE = 2  # HDBSCAN holds the interpreter's lock, so more cores go to more processes
PROCESS_GB = 1

_PERSONS = "SELECT person_key, person_id FROM work.subgroup_eligible WHERE index_code = ? ORDER BY person_key"


class Disease(NamedTuple):
    index_code: str
    title: str
    persons: int
    features: list[str]


@step(
    "subgroups.fit",
    reads=[
        "settings.subgroup_diseases settings.subgroup_features store.codes store.source core.persons core.stays",
        "work.subgroup_eligible work.subgroup_diagnoses subgroups.features",
    ],
    writes=[
        "subgroups.diseases subgroups.members subgroups.latent subgroups.structure",
        "subgroups.class_search subgroups.stability subgroups.models",
    ],
    keys=[*Clustering.model_fields, "site", "study.seed"],
)
def fit(ctx: Context[Subgroups]) -> None:
    options = ctx.settings
    query = """SELECT index_code, title, coalesce(persons, 0), coalesce(features, []) FROM settings.subgroup_diseases
        LEFT JOIN (SELECT index_code, count(*) AS persons FROM work.subgroup_eligible GROUP BY ALL) USING (index_code)
        LEFT JOIN (SELECT index_code, list(feature ORDER BY feature) AS features FROM subgroups.features GROUP BY ALL)
            USING (index_code)
        ORDER BY 3 DESC, 1"""
    every = [Disease(*row) for row in ctx.rows(query)]
    reasons = {disease.index_code: _why_not(disease, options) for disease in every}
    ctx.write(
        "subgroups.diseases",
        [d._asdict() | {"features": len(d.features), "skipped": reasons[d.index_code]} for d in every],
    )
    for reason in dict.fromkeys(filter(None, reasons.values())):
        ctx.note("subgroups", f"Skipped {', '.join(code for code in reasons if reasons[code] == reason)}. {reason}")

    diseases = [disease for disease in every if not reasons[disease.index_code]]
    site = site_column(ctx, options.site)
    _fit(ctx, diseases, options, site)
    query = """SELECT code, feature, split FROM store.codes LEFT JOIN settings.subgroup_features USING (code_key)
        ORDER BY system = (SELECT analysis_system FROM store.source), code"""
    codes = ctx.rows(query)
    counts_as = {code: feature for code, feature, _ in codes}
    splits = sorted({feature for _, feature, split in codes if split})
    unsupported, unstable = [], []
    for disease in diseases:
        found = checkpoints.read(ctx.checkpoints, disease.index_code)
        found["structure"]["allowed_for"] = found["structure"]["allowed_for"].replace("site", site[1])
        _store(ctx, disease, found, _vocabulary(disease.features, splits, counts_as))
        unsupported += [disease.index_code] * (not found["structure"]["supported"])
        for method, partition in found["partitions"].items():
            unstable += [f"{disease.index_code} ({method})"] * (max(partition["passed"]) == OUTLIER)
        if found["structure"]["classes"] == options.max_classes:
            ctx.note("subgroups", f"{disease.index_code} may have more latent classes than [subgroups] max_classes.")
    if unsupported:
        outcome = "the clusters are no findings" if options.cluster_unsupported else "there are no clusters"
        explained = "age, sex, year, site, severity and uneven coding explain"
        ctx.note("subgroups", f"No more structure than {explained} in {', '.join(unsupported)}: {outcome}.")
    if unstable:
        ctx.note("subgroups", f"No cluster is stable in {', '.join(unstable)}, so all persons are outliers.")


def _why_not(disease: Disease, options: Subgroups) -> str | None:
    if disease.persons < options.min_persons:
        return "Fewer persons than [subgroups] min_persons pass the rules; subgroups.attrition shows which they fail."
    if disease.persons > MAX_PERSONS:
        return "Over two million persons, which is the limit. Shorten the index period."
    if len(disease.features) < MIN_FEATURES:
        return "Fewer than three other diagnoses reach [subgroups] min_prevalence."
    return None


def _fit(ctx: Context, diseases: list[Disease], options: Subgroups, site: tuple[str, str]) -> None:
    """Fit the diseases that have no checkpoint, largest first."""
    folder = ctx.checkpoints
    waiting = [disease for disease in diseases if not checkpoints.path_of(folder, disease.index_code).exists()]
    processes = max(min(len(waiting), ctx.threads // THREADS_PER_DISEASE, _processes_allowed(ctx)), 1)
    settings = (options, ctx.study.seed, -(-ctx.threads // processes))
    jobs = [
        delayed(checkpoints.fit_into)(
            folder, d.index_code, _bits(ctx, d), len(d.features), background(ctx, d.index_code, site), *settings
        )
        for d in waiting
    ]
    kept = len(diseases) - len(waiting)
    ctx.progress(kept, len(diseases), "index diseases")
    finished = Parallel(processes, return_as="generator_unordered", batch_size=1, max_nbytes=None)(jobs)
    for done, index_code in enumerate(finished, kept + 1):
        ctx.progress(done, len(diseases), index_code)


def _processes_allowed(ctx: Context) -> int:
    """Workers may take half of the study's memory_limit."""
    if ctx.study.memory_limit is None:
        return ctx.threads
    limit = ctx.study.memory_limit.upper().rstrip("IB")
    return int(float(limit[:-1]) * {"M": 1e-3, "G": 1, "T": 1e3}[limit[-1]] / 2 / PROCESS_GB)


def _bits(ctx: Context, disease: Disease) -> np.ndarray:
    """The disease's profiles, in the order of person_id, packed into bits."""
    query = """SELECT person_key, list_position($2, feature) - 1 AS place FROM work.subgroup_diagnoses
        WHERE index_code = $1 AND place IS NOT NULL"""
    held = ctx.arrays(query, [disease.index_code, disease.features])
    keys = ctx.arrays(_PERSONS, [disease.index_code])["person_key"]
    matrix = np.zeros((len(keys), len(disease.features)), np.uint8)
    matrix[np.searchsorted(keys, held["person_key"]), held["place"]] = 1
    return np.packbits(matrix, axis=1)


def _vocabulary(features: list[str], splits: list[str], counts_as: dict[str, str | None]) -> dict[str, Any]:
    """What a stored model needs to turn codes into a profile."""
    prefixes = {*features, *splits}
    used = {feature: feature for feature in features}
    exceptions = {
        code: used.get(feature or "")
        for code, feature in counts_as.items()
        if used.get(feature or "") != used.get(longest_prefix(code, prefixes) or "")
    }
    return {"features": features, "splits": splits, "exceptions": exceptions}


def _store(ctx: Context, disease: Disease, found: dict[str, Any], vocabulary: dict[str, Any]) -> None:
    key = {"index_code": disease.index_code}
    persons = ctx.frame(_PERSONS, [disease.index_code]).assign(**key)
    ctx.write("subgroups.structure", [key | found["structure"]])
    ctx.write("subgroups.class_search", [key | row for row in found["searched"]])
    if found["latent"]:
        x, y = np.array(found["latent"]).T
        ctx.write("subgroups.latent", persons.assign(x=x, y=y))
    for method, partition in found["partitions"].items():
        labels, numbers, model = np.array(partition["labels"]), np.array(partition["passed"]), partition["model"]
        query = "SELECT person_id, cluster FROM subgroups.members WHERE index_code = ? AND method = ?"
        old = dict(ctx.previous(query, [disease.index_code, method]))
        highest = highest_number(ctx, "persons in subgroup", f"{disease.index_code} {method}")
        clusters = keep_numbers(persons.person_id.tolist(), numbers[labels].tolist(), old, old.values(), highest)
        numbers[labels] = clusters
        ctx.write("subgroups.members", persons.assign(method=method, cluster=clusters))

        sizes = np.bincount(labels[labels != OUTLIER]).tolist()
        rows = [
            key | {"method": method, "cluster": number, "persons": size} | test
            for number, size, test in zip(numbers[:-1].tolist(), sizes, partition["tests"], strict=True)
        ]
        ctx.write("subgroups.stability", rows)
        model = {"method": method} | vocabulary | model | {"clusters": numbers[model["clusters"]]}
        ctx.write("subgroups.models", [key | {"method": method, "model": dump(model)}])
