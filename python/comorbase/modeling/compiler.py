"""Compile models/ to sql/: `python -m comorbase.modeling.compiler [FILE_OR_FOLDER...]`."""

import importlib
import inspect
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ibis.backends.sql.datatypes import DuckDBType

from comorbase.assets import MODELS
from comorbase.modeling import definitions
from comorbase.modeling.catalog import Column, Relation, catalog, render
from comorbase.modeling.lineage import tables_read
from comorbase.modeling.readable import to_sql


def _compile(model: definitions.Model) -> Relation:
    expression = model.build()
    sql = to_sql(expression)
    reads = tables_read(sql)
    comments = {column.name: column.comment for name in reads for column in definitions.resolve(name).columns}
    comments |= model.comments
    description = definitions.one_line(inspect.getdoc(model.build) or "")
    missing = [name for name in expression.columns if not comments.get(name)]
    if missing or not description:
        raise ValueError(f"{model.origin}: {model.name} needs a comment for: {', '.join(missing) or 'the view'}")
    columns = tuple(
        Column(name, DuckDBType.to_string(dtype), definitions.one_line(comments[name]))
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


def _origin(file: Path) -> str:
    return file.resolve().relative_to(MODELS.parent).as_posix()


def import_models(origin: str) -> None:
    importlib.import_module("comorbase." + origin.removesuffix(".py").replace("/", "."))


def compile_models(files: Iterable[Path]) -> dict[str, Relation]:
    """What these model files define, as it should stand in sql/."""
    origins = set(map(_origin, files))
    for path in sorted(MODELS.rglob("[!_]*.py")):
        import_models(_origin(path))
    done: dict[str, Relation] = {}

    def fresh(name: str) -> Relation | None:
        definition = definitions.DEFINITIONS.get(name)
        if name not in done and definition is not None:
            done[name] = _versioned(_compile(definition) if isinstance(definition, definitions.Model) else definition)
        return done.get(name)

    definitions.resolvers.insert(0, fresh)
    try:
        wanted = [name for name, definition in definitions.DEFINITIONS.items() if definition.origin in origins]
        return {name: definitions.resolve(name) for name in wanted}
    finally:
        definitions.resolvers.remove(fresh)


def main(arguments: list[str]) -> None:
    files = [
        file
        for path in map(Path, arguments or [str(MODELS)])
        for file in (path.rglob("*.py") if path.is_dir() else [path])
    ]
    compiled = compile_models(files)
    origins = set(map(_origin, files))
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
