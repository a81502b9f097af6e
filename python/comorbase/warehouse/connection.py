"""Read-only connections to a published warehouse."""

from pathlib import Path

from comorbase.errors import UserError
from comorbase.warehouse.database import Connection, attach, open_memory

ALIAS = "warehouse"


def warehouse_path(path: str | Path = ".") -> Path:
    """The warehouse that a path stands for: the file itself, a study file, a study's folder or a frozen copy."""
    given = Path(path)
    if given.is_dir() or given.suffix.lower() == ".toml":
        from comorbase.study.file import read_toml
        from comorbase.warehouse import frozen

        file, _, tables = read_toml(given)
        name = frozen.WAREHOUSE if frozen.is_frozen(file.parent) else tables.get("warehouse", frozen.WAREHOUSE)
        given = file.parent / Path(str(name)).expanduser()
    if not given.exists():
        raise UserError(f"{given} does not exist. Build it with `comorbase refresh`.")
    return given


def connect(path: str | Path = ".", *, functions: bool = True) -> Connection:
    """A read-only DuckDB connection with comorbase's SQL functions. Connect again to see a later refresh."""
    warehouse = warehouse_path(path)
    con = open_memory()
    attach(con, warehouse, ALIAS)
    con.execute(f"USE {ALIAS}")
    if functions:
        from comorbase.warehouse.functions import register

        register(con)
    return con
