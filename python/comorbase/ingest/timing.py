"""Check that the tables have what their calendar needs, and leave unread what it has no use for."""

from collections.abc import Mapping, Sequence

from comorbase.errors import UserError
from comorbase.ingest.staged import Intake, Staged
from comorbase.study.tables import EVENTS, TABLES

_DATES = ("date", "start_date", "end_date")


def _needs(staged: Staged, columns: str, why: str, otherwise: str = "") -> UserError:
    listed = ", ".join(filter(None, staged.files[0].columns))
    return UserError(
        f"{staged.label} has no column {columns}, {why}. Its columns: {listed}.\n"
        f'Name it in [source.{staged.table}], as in columns = {{ {columns.split()[0]} = "..." }}{otherwise}.'
    )


def _is_dated(staged: Staged) -> bool:
    return any(column in staged.columns for column in _DATES)


def _any_has(layouts: Sequence[Staged], *columns: str) -> bool:
    return any(column in staged.columns for staged in layouts for column in columns)


def settle_calendar(intake: Intake, tables: Mapping[str, Sequence[Staged]]) -> str:
    """The study's calendar or, where it names none and the stays have no dates, the one that they allow."""
    source, stays = intake.source, tables.get("stays", [])
    spines = stays or tables["diagnoses"]
    calendar: str = source.calendar
    stated = source.model_fields_set & {"calendar", "data_start", "data_end", "deaths_end"}
    if not stated and not _any_has([*spines, *tables["diagnoses"]], *_DATES):
        calendar = "order" if _any_has(stays, "sequence") else "none"
        intake.ctx.note(
            "calendar",
            f'{spines[0].label} has no date column, so the calendar is "{calendar}" and output that needs time is left '
            f"out. If it has dates under another name, map them with columns in [source.{spines[0].table}].",
        )
    dated = calendar in ("shared", "shifted")
    for spine in spines:
        if dated and not _is_dated(spine):
            other = ', or set calendar = "order" or "none" in [source]'
            raise _needs(spine, "start_date" if stays else "date", f'which calendar = "{calendar}" needs', other)
        if calendar == "order" and "sequence" not in spine.columns and not _is_dated(spine):
            raise _needs(spine, "sequence", 'which calendar = "order" needs', ', or set calendar = "none" in [source]')
    for staged in (staged for table in EVENTS for staged in tables.get(table, [])):
        linked = "stay_id" in staged.columns and _any_has([*stays, *tables["diagnoses"]], "stay_id")
        if not stays and "person_id" not in staged.columns:
            raise _needs(staged, "person_id", "and there is no stays file to tell whose each stay is")
        if dated and not linked and not _is_dated(staged):
            raise _needs(staged, "date or stay_id" if "stay_id" in TABLES[staged.table] else "date", "so no day")
        if calendar == "order" and stays and not linked and staged.table == "diagnoses":
            raise _needs(staged, "stay_id", "so its place in the order of stays is unknown")
    for staged in (staged for layouts in tables.values() for staged in layouts):
        if staged.table in ("coverage", "migrations") and not dated:
            raise UserError(
                f'{staged.label} gives {staged.table}, which calendar = "{calendar}" has no dates for. '
                f"Map the dates of {spines[0].label}, or write ignore = true in [source.{staged.table}]."
            )
        orders = calendar == "order" and staged.table == spines[0].table
        unread = [] if dated or (orders and "sequence" not in staged.columns) else [*_DATES]
        unread += [] if orders or (staged.table == "stays" and dated) else ["sequence"]
        for column in unread + ([] if dated else ["observed_from", "observed_to"]):
            staged.columns.pop(column, None)
    return calendar


def dates_as_order(staged: Staged) -> None:
    """Under calendar = "order", dates may give the sequence. They are then forgotten."""
    if dates := [column for column in ("start_date", "end_date", "date") if column in staged.columns]:
        nulls = ", ".join(f"NULL::DATE AS {column}" for column in dates)
        days = f"(coalesce({', '.join(dates)}) - DATE '1970-01-01')::DOUBLE"
        staged.select(f"SELECT * REPLACE ({days} AS sequence, {nulls}) FROM {staged.view}")
