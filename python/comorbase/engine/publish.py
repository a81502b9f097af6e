"""Put a finished file in the warehouse's place, in one move."""

import os
import shutil
import stat
from pathlib import Path

from comorbase.engine.context import PUBLISHED
from comorbase.engine.workspace import Workspace
from comorbase.errors import UserError, WarehouseBusy
from comorbase.modeling.catalog import catalog
from comorbase.warehouse.database import Connection, attach, open_memory


def check_name(warehouse: Path) -> None:
    """DuckDB names a database after its file, and cannot then tell it from a schema of that name."""
    if warehouse.name.split(".")[0].lower() in {relation.schema for relation in catalog().values()} | {"views"}:
        raise UserError(
            f"A warehouse named {warehouse.name} could not be queried, as it has a schema of that name. "
            f'Set warehouse = "my_{warehouse.name}".'
        )


def _log(warehouse: Path) -> Path:
    return warehouse.with_name(warehouse.name + ".wal")


def settle(warehouse: Path) -> None:
    """Write the edits in a leftover write-ahead log into the file. Beside a new file, the log would ruin it."""
    if not _log(warehouse).exists():
        return
    if not warehouse.exists():
        raise UserError(
            f"{_log(warehouse)} holds edits to a warehouse that is no longer beside it. "
            "Move it to where that file is now, or delete it."
        )
    with open_memory() as con:
        attach(con, warehouse, "checked")
        con.execute("DETACH checked")
        attach(con, warehouse, "settling", read_only=False)
        con.execute("CHECKPOINT settling")


def _take_permissions(built: Path, warehouse: Path) -> None:
    if not warehouse.exists():
        built.chmod(0o600)
        return
    old = warehouse.stat()
    shutil.copystat(warehouse, built)
    os.utime(built)
    for owner, group, bits in ((old.st_uid, -1, 0), (-1, old.st_gid, stat.S_IRWXG)):
        try:
            if hasattr(os, "chown"):
                os.chown(built, owner, group)
        except PermissionError:  # rights given to one group must not pass to another
            built.chmod(stat.S_IMODE(built.stat().st_mode) & ~bits)


def lock_again(workspace: Workspace, before: str, holder: Connection) -> None:
    """A POSIX lock ends when the process closes any handle on the file, as the build does. A writer may slip in."""
    warehouse = workspace.warehouse
    if before and warehouse.exists():
        holder.execute(f"DETACH {PUBLISHED}")
        attach(holder, warehouse, PUBLISHED)
    if workspace.stamp() not in (before, "") or _log(warehouse).exists():
        raise WarehouseBusy(
            f"{warehouse} was written to during the refresh, and is left as it is. Refresh again: no step will be "
            "repeated."
        )


def swap(built: Path, warehouse: Path, holder: Connection) -> None:
    """The holder has the old file open, so that nobody writes to it unseen. Windows needs it closed first."""
    if _log(built).exists():
        raise OSError(f"{built} was not written whole")
    _take_permissions(built, warehouse)
    try:
        os.replace(built, warehouse)
    except PermissionError:
        holder.close()
        try:
            os.replace(built, warehouse)
        except PermissionError:
            raise WarehouseBusy(
                f"{warehouse} is open in another program and cannot be replaced. The finished file is kept as "
                f"{built}. Close that program and refresh again: no step will be repeated."
            ) from None
