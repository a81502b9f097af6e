"""Compile models/ to sql/: `python -m comorbase.warehouse.compiler [MODEL_FILE...]`."""

import inspect
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ibis.backends.sql.datatypes import DuckDBType

from comorbase.assets import MODELS
from comorbase.warehouse import models
from comorbase.warehouse.catalog import Column, Relation, catalog, render
from comorbase.warehouse.lineage import tables_read
from comorbase.warehouse.readable import to_sql


def _compile(model: models.Model) -> Relation:
    expression = model.build()
    sql = to_sql(expression)
    reads = tables_read(sql)
    comments = {column.name: column.comment for name in reads for column in models.resolve(name).columns}
    comments |= model.comments
    description = models.one_line(inspect.getdoc(model.build) or "")
    missing = [name for name in expression.columns if not comments.get(name)]
    if missing or not description:
        raise ValueError(f"{model.origin}: {model.name} needs a comment for: {', '.join(missing) or 'the view'}")
    columns = tuple(
        Column(name, DuckDBType.to_string(dtype), models.one_line(comments[name]))
        for name, dtype in expression.schema().items()
    )
    kind = "table" if model.stored else "view"
    return Relation(model.name, kind, description, columns, sql, reads, origin=model.origin, portable=model.portable)  # type: ignore[arg-type]


def _versioned(relation: Relation) -> Relation:
    """The version goes up when the SQL or the columns change, but not for a new comment."""
    old = catalog().get(relation.name)
    if old is None or old.version is None:
        return replace(relation, version=1)
    same = old.sql == relation.sql and [c[:2] for c in old.columns] == [c[:2] for c in relation.columns]
    return replace(relation, version=old.version + (not same))


def compile_models(files: Iterable[Path]) -> dict[str, Relation]:
    """What these model files define, as it should stand in sql/."""
    origins = {f"models/{path.name}" for path in files}
    for origin in sorted(origins):
        models.library(Path(origin).stem)
    done: dict[str, Relation] = {}

    def fresh(name: str) -> Relation | None:
        definition = models.DEFINITIONS.get(name)
        if name not in done and definition is not None:
            done[name] = _versioned(_compile(definition) if isinstance(definition, models.Model) else definition)
        return done.get(name)

    models.resolvers.insert(0, fresh)
    try:
        wanted = [name for name, definition in models.DEFINITIONS.items() if definition.origin in origins]
        return {name: models.resolve(name) for name in wanted}
    finally:
        models.resolvers.remove(fresh)


def main(arguments: list[str]) -> None:
    files = [Path(argument) for argument in arguments] or sorted(MODELS.glob("*.py"))
    compiled = compile_models(files)
    origins = {f"models/{path.name}" for path in files}
    for old in catalog().values():
        if old.name not in compiled and (old.origin in origins or not (MODELS.parent / old.origin).exists()):
            old.path.unlink(missing_ok=True)
            print(f"removed {old.name}")
    for relation in compiled.values():
        if catalog().get(relation.name) != relation:
            relation.path.parent.mkdir(exist_ok=True)
            relation.path.write_text(render(relation), encoding="utf-8", newline="\n")
            print(f"wrote {relation.name}")


if __name__ == "__main__":
    main(sys.argv[1:])
