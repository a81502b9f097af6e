"""The features of the patients of a given day, from the very SQL that made the training features.

The warehouse is attached read-only. Its SQL runs in memory, where tables of new windows stand in for the old ones.
"""

from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import cache

from comorbase.analyses.risk.stored import FEATURES, MODELS
from comorbase.errors import UserError
from comorbase.modeling.catalog import catalog
from comorbase.sqltext import qualified
from comorbase.warehouse.connection import ALIAS
from comorbase.warehouse.database import Connection

WINDOWS, INSTANCES = "work.risk_windows", "work.risk_instances"
_DAY = timedelta(days=1)


def as_date(value: date | str, name: str) -> date:
    try:
        return datetime.fromisoformat(str(value)).date()
    except ValueError:
        raise UserError(f'{name} "{value}" is not a date. Write it as YYYY-MM-DD.') from None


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


def build_features(con: Connection, as_of: date | None, say: Callable[[str], None]) -> None:
    """Make work.risk_instances, its features and work.risk_wanted in the connection's own, in-memory catalog."""
    query = f"SELECT DISTINCT observation_to - observation_from FROM {ALIAS}.settings.risk_windows"
    [(months,)] = con.execute(query).fetchall()
    con.execute("SET VARIABLE as_of = ?", [_end_of_observation(con, as_of, months, say)])
    names = ("open_windows", "current_windows", "current_instances", "wanted")
    still_open, windows, instances, wanted = (catalog()[f"work.risk_{name}"] for name in names)
    con.execute(f"USE {ALIAS}; CREATE TABLE memory.main.still_open AS {still_open.sql}; USE memory")
    rows = con.execute(f"SELECT name, kind, sql, upstream FROM {ALIAS}.meta.views").fetchall()
    recipes = {name: (kind, sql, upstream) for name, kind, sql, upstream in rows}
    recipes[still_open.name] = ("view", "FROM memory.main.still_open", [])
    recipes[WINDOWS] = ("table", windows.sql, windows.reads)
    recipes[INSTANCES] = ("table", instances.sql, instances.reads)
    recipes[instances.name] = ("view", f"FROM {INSTANCES}", [INSTANCES])
    recipes[wanted.name] = ("view", wanted.sql, wanted.reads)

    @cache
    def depends_on_windows(name: str) -> bool:
        """What Python chose in training, such as the list of labs, has no SQL and so stays as it is."""
        _, sql, upstream = recipes[name]
        return name == still_open.name or (sql is not None and any(map(depends_on_windows, upstream)))

    @cache
    def provide(name: str) -> None:
        kind, sql, upstream = recipes[name]
        if not depends_on_windows(name):
            kind, sql, upstream = "view", f"SELECT * FROM {ALIAS}.{qualified(name)}", []
        for source in upstream:
            provide(source)
        con.execute(f"CREATE SCHEMA IF NOT EXISTS {name.partition('.')[0]}; CREATE {kind} {qualified(name)} AS {sql}")

    for name in [*FEATURES, *MODELS, "risk.feature_ranges", wanted.name]:
        provide(name)
