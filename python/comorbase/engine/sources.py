"""What comorbase's own code declares and means: each analysis's steps, with a digest of the code behind each.

Finding them imports every library that the steps use, which takes seconds. So the answer is kept until a file changes,
and a refresh with nothing to do imports none of them.
"""

import ast
import importlib
import json
import tomllib
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

from comorbase.assets import MODELS, PACKAGE
from comorbase.engine.cache import kept
from comorbase.engine.fingerprints import digest
from comorbase.engine.steps import DECLARED, Step

DATA_SUFFIXES = (".toml", ".tsv", ".csv", ".gz")
FRAME = ("comorbase.engine.", "comorbase.study.file.", "comorbase.warehouse.")
"""Every step imports these, and no result depends on how they work."""


@cache
def _modules() -> dict[str, Path]:
    roots = {"comorbase": PACKAGE, "comorbase.models": MODELS}
    return {
        ".".join([package, *path.relative_to(root).with_suffix("").parts]).removesuffix(".__init__"): path
        for package, root in roots.items()
        for path in sorted(root.rglob("[!.]*.py"))
    }


@cache
def _data_files(folder: Path) -> list[Path]:
    """What the modules of a folder may read."""
    return sorted(path for path in (folder / "data").rglob("[!.]*") if path.suffix in DATA_SUFFIXES)


@cache
def _every_byte() -> str:
    files = list(_modules().values())
    files += [file for folder in sorted({path.parent for path in files}) for file in _data_files(folder)]
    return digest(*_modules(), *(path.read_bytes() for path in files))


class _WithoutProse(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Name) and node.func.id == "Field":
            node.keywords = [keyword for keyword in node.keywords if keyword.arg != "description"]
        return self.generic_visit(node)


@cache
def _tree(path: Path) -> ast.AST:
    return _WithoutProse().visit(ast.parse(path.read_bytes()))


@cache
def meaning(path: Path) -> str:
    """A digest of a file without its comments, docstrings and layout."""
    if path.suffix == ".py":
        return digest(ast.unparse(_tree(path)))
    if path.suffix == ".toml":
        return digest(repr(tomllib.loads(path.read_text(encoding="utf-8"))))
    return digest(path.read_bytes())


@cache
def _imports(module: str) -> set[str]:
    names = set()
    for node in ast.walk(_tree(_modules()[module])):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            inner = {f"{node.module}.{alias.name}" for alias in node.names}
            names |= inner if inner <= _modules().keys() else {str(node.module), *inner}
    return {name for name in names & _modules().keys() if not f"{name}.".startswith(FRAME)}


def files_behind(module: str) -> set[Path]:
    """A module's file, those of all that it imports, and their data."""
    reached, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting += _imports(name)
    files = {_modules()[name] for name in reached}
    return files.union(*(_data_files(path.parent) for path in files))


def _found_in(package: str) -> Iterator[Step]:
    for module, path in _modules().items():
        if module.startswith(package) and b"@step(" in path.read_bytes():
            importlib.import_module(module)
            code = digest(*sorted(map(meaning, files_behind(module))))
            yield from (replace(step, code=code) for step in DECLARED.values() if step.run.startswith(f"{module}:"))


@cache
def steps_of(analysis: str) -> list[Step]:
    """An analysis's steps as they are declared, before they meet a study."""

    def write(path: Path) -> None:
        steps = _found_in(f"comorbase.analyses.{analysis}.")
        path.write_text(json.dumps(list(map(asdict, steps))), encoding="utf-8")

    text = kept(f"steps_{analysis}_{_every_byte()}.json", write).read_text(encoding="utf-8")
    return [Step(**fields) for fields in json.loads(text)]
