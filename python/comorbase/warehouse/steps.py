"""A node of the graph: a piece of SQL, or a Python function that declares what it reads and writes."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from comorbase.warehouse.catalog import Relation


class Skip(Exception):
    """The data cannot support this step. Its tables stay empty, and the message tells the user why."""


@dataclass(frozen=True)
class Step:
    name: str
    run: str = ""
    """The function, as "module:function". It is called with a Context and then args."""
    reads: Sequence[str] = ()
    writes: Sequence[str] = ()
    settings: Any = None
    files: Sequence[Path] = ()
    models: Sequence[str] = ()
    args: Sequence[Any] = ()
    portable: bool = False
    """Whether the Ibis expressions that it stores may run on Spark."""
    volatile: bool = False
    """Whether it reads something whose changes cannot be seen, and so runs at every refresh."""
    daily: bool = False
    """Whether it asks for today's date, and so runs again on another day."""
    calls: Sequence[str] = ()
    """The functions that a user's query calls. A macro among them may read anything that was made by hand."""
    relation: Relation | None = None
    """What a SQL step creates."""
    section: str = ""
    """The section of the study that it belongs to."""

    def function(self) -> Callable[..., None]:
        module, _, name = self.run.partition(":")
        return getattr(importlib.import_module(module), name)

    def within(self, section: str) -> "Step":
        return replace(self, section=section)

    @classmethod
    def of(cls, relation: Relation) -> "Step":
        return cls(
            relation.name, reads=relation.reads, writes=[relation.name], portable=relation.portable, relation=relation
        )
