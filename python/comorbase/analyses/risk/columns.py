"""The columns of persons and stays that the study names."""

from comorbase.analyses.risk.plan import with_columns
from comorbase.analyses.risk.settings import Risk
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.errors import UserError, did_you_mean
from comorbase.sqltext import literal, quote

FROM_THE_FUTURE = {"death_date", "died", "observed_to", "followed_to"}
"""Columns of persons that say what became of them."""


def column_of(ctx: Context[Risk], table: str, name: str, key: str) -> str:
    """The column as the table spells it."""
    known = {column.casefold(): column for column in ctx.columns(f"core.{table}")}
    if name.casefold() not in known:
        advice = did_you_mean(name, known.values()) or f" Its columns: {', '.join(known.values())}."
        raise UserError(f'{ctx.study.path.name}: [risk] {key} names "{name}", but {table} has no such column.{advice}')
    return known[name.casefold()]


def _copy(ctx: Context[Risk], table: str, column: str, name: str, dated: str) -> None:
    ctx.write(
        "work.risk_column_inputs",
        f"SELECT {literal(name)} AS name, person_key, CAST({quote(column)} AS VARCHAR) AS text{dated} "
        f"FROM core.{table} WHERE person_key IN (SELECT person_key FROM work.risk_entries)",
    )


@step(
    "risk.read_columns",
    reads="work.risk_entries",
    writes="work.risk_column_inputs",
    keys="columns stay_columns",
    adapt=with_columns,
)
def read_columns(ctx: Context[Risk]) -> None:
    risk = ctx.settings
    for column in dict.fromkeys(column_of(ctx, "persons", name, "columns") for name in risk.columns):
        if column in FROM_THE_FUTURE:
            raise UserError(
                f"{ctx.study.path.name}: [risk] columns names {column}, which is known only after the observation "
                "and would give the outcome away. Remove it."
            )
        _copy(ctx, "persons", column, column, "")
    for column in dict.fromkeys(column_of(ctx, "stays", name, "stay_columns") for name in risk.stay_columns):
        _copy(ctx, "stays", column, f"stay.{column}", ", end_date AS date, sequence")
