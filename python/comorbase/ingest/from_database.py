"""Copy a database's tables to a private folder, from which they are read and checked like any delivery of files."""

from pathlib import Path

from comorbase.errors import UserError
from comorbase.readers.database import Server
from comorbase.study.presets import load_preset
from comorbase.study.source import Source
from comorbase.study.tables import TABLES


def as_files(source: Source, folder: Path) -> Source:
    """The source, with files in this folder in place of the server's tables and queries."""
    assert source.database is not None
    server, local = Server(source.database), {}
    folder.mkdir()
    if source.preset and source.database_schema:
        schema, inputs = source.database_schema, load_preset(source.preset).inputs
        wanted = {name.lower() for own, about in inputs.items() for name in (own, *about.files)}
        found = [name for name in server.tables(schema) if name.lower() in wanted]
        if not found:
            raise UserError(
                f'[source] database_schema is "{schema}", but there {source.database} has none of the {source.preset} '
                "preset's tables that this user may read."
            )
        for name in found:
            server.fetch(f"SELECT * FROM {schema}.{name}", f"{schema}.{name}", folder / f"{name.lower()}.parquet")
    for table in TABLES:
        local[table] = list(getattr(source, table))
        for number, section in enumerate(local[table]):
            if not (section.ignore or section.path) and (section.table or section.query):
                file = folder / f"{table}{f' {number + 1}' * bool(number)} from the database.parquet"
                asker = f"[source.{table}] {'table' if section.table else 'query'}"
                server.fetch(section.query or f"SELECT * FROM {section.table}", asker, file)
                local[table][number] = section.model_copy(update={"path": file.name, "table": None, "query": None})
    return source.model_copy(update={"path": folder, "database": None, **local})
