"""Load files through a preset."""

import comorbase
from support import write_study


def ingested(folder, preset, source="data", keys="", **tables):
    """A connection to a warehouse of the source, in which only ingest has run."""
    study = write_study(folder, f"[source]\npath = '{source}'\npreset = '{preset}'\n{keys}\n", **tables)
    comorbase.refresh(study, select="ingest", quiet=True)
    return comorbase.connect(study, functions=False)


def left_out(con, table):
    query = "SELECT rule, rows FROM quality.rules WHERE source = ? AND action <> 'repaired'"
    return dict(con.execute(query, [table]).fetchall())
