"""The part of a study that a step declares: all that the step can see, and all that its fingerprint holds."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from pydantic import BaseModel

from comorbase.codes.spec import CodeTable, entry_name
from comorbase.engine.steps import Step
from comorbase.sections import Section
from comorbase.study import Study

Tree = dict[str, "Tree"]
"""Keys within keys. A key with none below it is taken whole, and * stands for each name that the user chose."""


class Declared(SimpleNamespace):
    """A section with only some of its keys."""

    def __getattr__(self, key: str) -> Any:
        raise AttributeError(f"{key} is not among the keys that this step declares: {', '.join(vars(self))}")


def _tree(study: Study, step: Step) -> Tree:
    own = [step.section, "*"] if isinstance(getattr(study, step.section), Mapping) else [step.section]
    tree: Tree = {}
    for key in step.keys:
        first, *rest = key.split(".")
        node = tree
        for part in rest if first == "study" else [*own, first, *rest]:
            node = node.setdefault(part, {})
    return tree


def _chosen(value: Any, tree: Tree) -> Any:
    if not tree or value is None:
        return value
    if isinstance(value, Mapping):
        named = (name for name in value if name in tree or "*" in tree)
        return {name: _chosen(value[name], tree.get("*", {}) | tree.get(name, {})) for name in named}
    return Declared(**{key: _chosen(getattr(value, key), inner) for key, inner in tree.items()})


def _within(value: Any) -> Iterator[Any]:
    yield value
    if isinstance(value, BaseModel | Declared):
        value = vars(value)
    if isinstance(value, Mapping):
        value = list(value.values())
    for inner in value if isinstance(value, list | tuple) else ():
        yield from _within(inner)


def _lists_reached(study: Study, values: Any) -> dict[str, Any]:
    """The study's lists that these values name. A file may name any, and a step may name a built-in one itself."""
    if not study.codes:
        return {}
    from comorbase.codes.lists import builtin_lists

    reached: set[str] = set()
    waiting = [values, sorted(study.codes.keys() & builtin_lists().keys())]
    while waiting:
        for value in _within(waiting.pop()):
            if isinstance(value, CodeTable) and value.file:
                return dict(sorted(study.codes.items()))
            if isinstance(value, str) and (name := entry_name(value)) in study.codes and name not in reached:
                reached.add(name)
                waiting.append(study.codes[name])
    return {name: study.codes[name] for name in sorted(reached)}


def declared(study: Study, step: Step) -> Declared:
    """The study, cut down to the step's keys."""
    tree = _tree(study, step)
    some_lists = step.section != "codes" and tree.pop("codes", None) is not None
    found = _chosen(study, tree) if tree else Declared()
    if some_lists:
        found.codes = _lists_reached(study, found)
    return found


def files_in(settings: Declared) -> list[Path]:
    return sorted({value for value in _within(settings) if isinstance(value, Path)})


def person_files(study: Study) -> set[Path]:
    sections = (value for value in _within(study) if isinstance(value, Section))
    return {path for section in sections for key in section.PERSON_FILES if (path := getattr(section, key))}
