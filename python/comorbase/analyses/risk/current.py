"""The features of the patients of a given day, from the very SQL that made the training features.

The warehouse is attached read-only. Its SQL runs in memory, where tables of new windows stand in for the old ones.
"""

from collections.abc import Callable
from datetime import date, timedelta
from functools import cache

from comorbase.analyses.risk.stored import FEATURES, MODELS
from comorbase.errors import UserError
from comorbase.sqltext import literal, qualified
from comorbase.warehouse.connection import ALIAS
from comorbase.warehouse.database import Connection

WINDOWS, INSTANCES = "work.risk_windows", "work.risk_instances"
_DAY = timedelta(days=1)


def _end_of_observation(con: Connection, as_of: date | None, months: int, say: Callable[[str], None]) -> date | None:
    """The first day whose records are not used; None where each person has a calendar of their own."""
    query = f"SELECT calendar, coalesce(data_end, (SELECT max(observed_to) FROM {ALIAS}.store.persons))"
    [(calendar, last_day)] = con.execute(f"{query} FROM {ALIAS}.store.source").fetchall()
    if calendar == "shifted":
        if as_of:
            raise UserError(
                "--as-of is a calendar date, but the source's dates are shifted for each person. Leave it out to "
                "score each person at the end of their own records."
            )
        return None
    if as_of is None or as_of <= last_day + _DAY:
        return as_of or last_day + _DAY
    if (as_of - last_day).days > 30.5 * months:
        raise UserError(
            f"--as-of {as_of}: the data end on {last_day}, so they hold nothing of the {months} months before it. "
            f"Refresh with newer data, or give --as-of {last_day + _DAY}."
        )
    say(f"The data end on {last_day}, so these are the risks as of {last_day + _DAY}.")
    return last_day + _DAY


def _windows(anchor: str, end: date | None, months: int) -> str:
    if anchor == "index":
        # Such a model knows only the days that follow an entry, so it scores the latest whose target window is open.
        still_open = f"observation_end <= {literal(end)} AND target_end > {literal(end)}" if end else "true"
        return f"""
            SELECT w.* FROM {ALIAS}.{WINDOWS} w JOIN {ALIAS}.store.persons USING (person_key)
            WHERE {still_open} AND observation_end <= observed_to + 1
            QUALIFY observation_end = max(observation_end) OVER (PARTITION BY person_key)
        """
    return f"""
        SELECT * FROM {ALIAS}.{WINDOWS} WHERE false UNION ALL BY NAME
        SELECT person_key, {f"DATE {literal(end)}" if end else "observed_to + 1"} AS observation_end,
            CAST(observation_end - INTERVAL {months} MONTH AS DATE) AS observation_start
        FROM {ALIAS}.store.persons WHERE person_key IN (SELECT person_key FROM {ALIAS}.work.risk_entries)
    """


def _instances(anchor: str, end: date | None) -> str:
    """Members who are alive and covered. Where coverage ends at the last record, one in the observation will do."""
    return f"""
        SELECT CAST(row_number() OVER (ORDER BY person_key) - 1 AS INTEGER) AS instance_key, m.*, person_id,
            {literal(anchor)} <> 'calendar' OR observed_from <= observation_start AS complete
        FROM work.risk_members m JOIN {ALIAS}.store.persons USING (person_key), {ALIAS}.store.source
        WHERE (death_date >= CAST({literal(end)} AS DATE) OR (death_date IS NULL AND died IS NOT TRUE))
            AND observed_to >= CASE WHEN coverage_given THEN observation_end - 1 ELSE observation_start END
    """


def build_features(con: Connection, as_of: date | None, say: Callable[[str], None]) -> None:
    """Make work.risk_instances and its features in the connection's own, in-memory catalog."""
    query = f"SELECT DISTINCT anchor, observation_to - observation_from FROM {ALIAS}.settings.risk_windows"
    [(anchor, months)] = con.execute(query).fetchall()
    end = _end_of_observation(con, as_of, months, say)
    rows = con.execute(f"SELECT name, kind, sql, upstream FROM {ALIAS}.meta.views").fetchall()
    recipes = {name: (kind, sql, upstream) for name, kind, sql, upstream in rows}
    recipes[WINDOWS] = ("table", _windows(anchor, end, months), [])
    recipes[INSTANCES] = ("table", _instances(anchor, end), ["work.risk_members"])

    @cache
    def depends_on_windows(name: str) -> bool:
        """What Python chose in training, such as the list of labs, has no SQL and so stays as it is."""
        _, sql, upstream = recipes[name]
        return name == WINDOWS or (sql is not None and any(map(depends_on_windows, upstream)))

    @cache
    def provide(name: str) -> None:
        kind, sql, upstream = recipes[name]
        if not depends_on_windows(name):
            kind, sql, upstream = "view", f"SELECT * FROM {ALIAS}.{qualified(name)}", []
        for source in upstream:
            provide(source)
        con.execute(f"CREATE SCHEMA IF NOT EXISTS {name.partition('.')[0]}; CREATE {kind} {qualified(name)} AS {sql}")

    for name in [*FEATURES, *MODELS]:
        provide(name)
