"""Each cohort's analysis view: one row per entry, with its covariates, scores and outcomes as columns."""

from collections.abc import Mapping
from typing import Any

import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.cohorts.names import public
from comorbase.analyses.cohorts.settings import Cohort
from comorbase.codes.indices import BUILTIN
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.modeling.catalog import catalog
from comorbase.modeling.definitions import ref
from comorbase.models.cohorts import table1 as table1_sql

_ENTRY = ("person_id", "entry", "index_date", "sex", "age")


@step(
    "cohorts.widen",
    reads=[
        "core.persons core.stays cohorts.members cohorts.covariates cohorts.outcomes cohorts.follow_up",
        "indices.settings indices.scores",
        *(f"indices.{index}" for index in BUILTIN),
    ],
    keys="covariates outcomes",
)
def define_views(ctx: Context) -> None:
    for name, cohort in ctx.study.cohorts.items():
        _define(ctx, name, cohort)


def _define(ctx: Context, name: str, cohort: Cohort) -> None:
    comments = {column.name: column.comment for column in catalog()["cohorts.members"].columns if column.name in _ENTRY}
    parts: list[tuple[ir.Table, str, dict[str, str]]] = []

    def add(table: ir.Table, key: str, columns: Mapping[str, str], prefix: str = "") -> None:
        names = {}
        for column, comment in columns.items():
            new = prefix + column
            while new.lower() in map(str.lower, comments):
                new += "_"
            names[new], comments[new] = column, comment
        parts.append((table, key, names))

    def add_spread(table: str, key: str, columns: Mapping[str, tuple[str, Any, str]]) -> None:
        if columns:
            wide = table1_sql.spread(ref(table), name, key, {column: spec[:2] for column, spec in columns.items()})
            add(wide, "entry_key", {column: spec[2] for column, spec in columns.items()})

    followed = ctx.rows("SELECT outcome FROM cohorts.follow_up WHERE cohort = ? AND followed", [name])
    outcomes = {}
    for outcome in (outcome for outcome in cohort.outcomes if (outcome,) in followed):
        outcomes[f"{outcome}_days"] = outcome, _.days, f"Days followed for {outcome}; null if not followed."
        outcomes[f"{outcome}_status"] = outcome, _.status, f"How follow-up for {outcome} ended: event, death, censored."
        outcomes[f"{outcome}_event"] = outcome, (_.status == "event").cast("int32"), f"1 if it ended in {outcome}."
    add_spread("cohorts.outcomes", "outcome", outcomes)

    present = _.present.cast("int32")
    covariates = {f"has_{rule}": (rule, present, f"1 if the rule {rule} is met, else 0.") for rule in cohort.covariates}
    add_spread("cohorts.covariates", "covariate", covariates)

    scored = ctx.rows("SELECT index_name, description FROM indices.settings WHERE cohort = ? ORDER BY 1", [name])
    add_spread("indices.scores", "index_name", {f"{index}_score": (index, _.score, text) for index, text in scored})
    for index in (index for index, _text in scored if index in BUILTIN):
        others = {"cohort", "entry_key", "person_key", "score", *_ENTRY}
        flags = {c.name: c.comment for c in catalog()[f"indices.{index}"].columns if c.name not in others}
        add(ref(f"indices.{index}"), "entry_key", flags, f"{index}_")

    for kind, key, kept in (("persons", "person_key", "region"), ("stays", "stay_key", "kind")):
        table = ctx.table(f"core.{kind}")
        standard = {"person_id", *ref(f"store.{kind}").columns} - {kept}
        own = {column: f"{column}, as core.{kind} gives it." for column in table.columns if column not in standard}
        add(table, key, own, "stay_" if kind == "stays" else "")

    doc = f"One row per entry of {name}, with its outcomes, covariates and comorbidity, ready for a regression."
    ctx.define(public(name, "analysis"), table1_sql.analysis(name, parts), doc, comments)
