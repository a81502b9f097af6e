"""The columns of persons and stays that the study names."""

from comorbase.analyses.risk.plan import settings
from comorbase.errors import UserError, did_you_mean
from comorbase.sqltext import literal, quote
from comorbase.warehouse.context import Context

FROM_THE_FUTURE = {"death_date", "died", "observed_to", "followed_to"}
"""Columns of persons that say what became of them."""


def column_of(ctx: Context, table: str, name: str, key: str) -> str:
    """The column as the table spells it."""
    known = {column.casefold(): column for column, *_ in ctx.rows(f"DESCRIBE SELECT * FROM core.{table}")}
    if name.casefold() not in known:
        advice = did_you_mean(name, known.values()) or f" Its columns: {', '.join(known.values())}."
        raise UserError(f'{ctx.study.path.name}: [risk] {key} names "{name}", but {table} has no such column.{advice}')
    return known[name.casefold()]


def _copy(ctx: Context, table: str, column: str, name: str, dated: str) -> None:
    ctx.write(
        "work.risk_column_inputs",
        f"SELECT {literal(name)} AS name, person_key, CAST({quote(column)} AS VARCHAR) AS text{dated} "
        f"FROM core.{table} WHERE person_key IN (SELECT person_key FROM work.risk_entries)",
    )


def read_columns(ctx: Context) -> None:
    risk = settings(ctx.study)
    for column in dict.fromkeys(column_of(ctx, "persons", name, "columns") for name in risk.columns):
        if column in FROM_THE_FUTURE:
            raise UserError(
                f"{ctx.study.path.name}: [risk] columns names {column}, which is known only after the observation "
                "and would give the outcome away. Remove it."
            )
        _copy(ctx, "persons", column, column, "")
    for column in dict.fromkeys(column_of(ctx, "stays", name, "stay_columns") for name in risk.stay_columns):
        _copy(ctx, "stays", column, f"stay.{column}", ", end_date AS date, sequence")
