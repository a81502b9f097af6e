"""Describe both arms as the exposed cohort is described: its covariates, its comorbidity indices, and Table 1."""

import re

import ibis
from ibis import _

from comorbase.analyses.cohorts.events import timed_events
from comorbase.analyses.cohorts.names import place
from comorbase.analyses.effects.follow import both_arms
from comorbase.analyses.effects.plan import TABLE1, TO_SCORE, upstream, with_replayed
from comorbase.analyses.effects.settings import POPULATION, Effect
from comorbase.codes.index_sql import macro_query
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.modeling.catalog import catalog
from comorbase.models.cohorts import rules as rules_sql

_ENTRIES = "FROM work.effect_entries"
_ARMS = {
    "cohorts.members": f"(SELECT effect AS cohort, * {_ENTRIES})",
    "cohorts.strata": f"(SELECT effect AS cohort, entry_key, 'arm' AS variable, arm AS stratum {_ENTRIES})",
    "cohorts.index_stays": "work.effect_index_stays",
    "cohorts.covariates": f"""(
        SELECT effect AS cohort, entry_key, person_id, variable AS covariate, value > 0 AS present
        {_ENTRIES} JOIN work.effect_covariates USING (entry_key) WHERE NOT is_index)""",
    "work.indices_present": "effect_present",
}
"""What stands in for the cohorts' tables of entries. Each comparison is a cohort, and its arms are its strata."""


class _Replay:
    """The SQL of the cohorts' views over the arms, so that no definition is written twice."""

    def __init__(self, ctx: Context) -> None:
        self._ctx, self._sources = ctx, dict(_ARMS)

    def source(self, name: str) -> str:
        if name not in self._sources:
            self._sources[name] = self._made(name)
        return self._sources[name]

    def _made(self, name: str) -> str:
        relation = catalog()[name]
        columns = [column.name for column in relation.columns]
        if not relation.sql and "entry_key" in columns:
            raise RuntimeError(f"{name} has the cohorts' entries, and nothing stands in for it")
        if not relation.sql and "cohort" in columns:  # settings, of which each comparison takes its exposed cohort's
            return f"(SELECT s.* REPLACE (e.effect AS cohort) FROM {name} AS s JOIN effect_exposed AS e USING (cohort))"
        if not {"cohort", "entry_key"} & {column.name for read in upstream(name) for column in catalog()[read].columns}:
            return name

        def replaced(found: re.Match[str]) -> str:
            return self.source(found[1]) + (found[2] or f" AS {found[1].partition('.')[2]}")

        sql = re.sub(rf"\b({'|'.join(map(re.escape, relation.reads))})\b( AS \w+)?", replaced, relation.sql)
        if relation.kind == "view":
            return f"({sql})"
        self._ctx.scratch(table := f"effect_{name.replace('.', '_')}", sql)
        return table


@step(
    "effects.describe",
    reads="work.effect_entries work.effect_index_stays indices.weights work.indices_hierarchy",
    writes="work.effect_covariates work.effect_table1",
    keys="exposed comparator study.codes",
    adapt=with_replayed,
)
def describe(ctx: Context[dict[str, Effect]]) -> None:
    for name, effect in ctx.settings.items():
        _write_covariates(ctx, name, effect)
    ctx.scratch("effect_exposed", [{"effect": name, "cohort": effect.exposed} for name, effect in ctx.settings.items()])
    replay = _Replay(ctx)
    ctx.scratch("effect_to_score", f"FROM {replay.source(TO_SCORE)}")
    points = macro_query("points", "effect_to_score")
    ctx.scratch("effect_present", f"SELECT id AS entry_key, index_name, condition, points FROM {points}")
    scores = "SELECT entry_key, index_name AS variable, true AS is_index, score AS value"
    ctx.write("work.effect_covariates", f"{scores} FROM {replay.source('indices.scores')}")
    own = {"effect": "cohort AS effect", "arm": "stratum AS arm"}
    columns = ", ".join(own.get(column, f'"{column}"') for column in ctx.columns("work.effect_table1"))
    ctx.write("work.effect_table1", f"SELECT {columns} FROM {replay.source(TABLE1)} ORDER BY effect, arm, position")


def _write_covariates(ctx: Context, name: str, effect: Effect) -> None:
    cohort = ctx.study.cohorts[effect.exposed]
    if not cohort.covariates or not ctx.rows("SELECT 1 FROM work.effect_entries WHERE effect = ? LIMIT 1", [name]):
        return
    [(calendar,)] = ctx.rows("SELECT calendar FROM store.source")
    entries, episodes = both_arms(ctx, name, effect)
    asked = entries.select("person_key", "index_date", "stay_key", occurrence=_.entry_key)
    for covariate, rule in cohort.covariates.items():
        if rule.by_stay and effect.comparator == POPULATION:
            ctx.note("effects", f"{name}: {covariate} is left out, since comparators have no index stay to count from.")
            continue
        events = timed_events(ctx, rule, place(effect.exposed, f"covariates.{covariate}"))
        found = ctx.scratch("effect_found", rules_sql.counts(asked, events, rule, episodes, calendar, cohort.dated_by))
        met = _.entry_key.isin(found.filter(_.found >= rule.min_count).occurrence).cast("float64")
        rows = entries.select("entry_key", variable=ibis.literal(covariate), is_index=ibis.literal(False), value=met)
        ctx.write("work.effect_covariates", rows)
