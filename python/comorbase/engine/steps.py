"""A node of the graph: a piece of SQL, or a Python function that declares what it reads, writes and uses."""

import pkgutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from comorbase.modeling.catalog import Relation
from comorbase.study import Study

Names = str | Iterable[str]
"""Names with spaces between, or several such texts."""
Function = TypeVar("Function", bound=Callable[..., None])


class Skip(Exception):
    """The data cannot support this step. Its tables stay empty, and the message tells the user why."""


class StartAfresh(Exception):
    """A step cannot amend its tables, so the refresh starts again from an empty file."""


@dataclass(frozen=True)
class Step:
    name: str
    run: str = ""
    """The function, as "module:function". It is called with a Context."""
    reads: Sequence[str] = ()
    writes: Sequence[str] = ()
    keys: Sequence[str] = ()
    portable: bool = False
    adapt: str = ""
    amends: Sequence[str] = ()
    code: str = ""
    """A digest of what the function, and all that it imports, means."""
    settings: Any = None
    """The values of its keys."""
    files: Sequence[Path] = ()
    volatile: bool = False
    """Whether it reads something whose changes cannot be seen, and so runs at every refresh."""
    daily: bool = False
    """Whether it asks for today's date, and so runs again on another day."""
    calls: Sequence[str] = ()
    """The functions that a user's query calls. A macro among them may read anything that was made by hand."""
    relation: Relation | None = None
    """What a SQL step creates."""
    section: str = ""
    """The section of the study that it belongs to. The fixed SQL has none: it follows from what it reads."""

    def function(self) -> Callable[..., None]:
        return pkgutil.resolve_name(self.run)

    def also(self, reads: Iterable[str] = (), writes: Iterable[str] = (), keys: Iterable[str] = ()) -> "Step":
        def joined(own: Sequence[str], more: Iterable[str]) -> list[str]:
            return list(dict.fromkeys([*own, *more]))

        return replace(
            self, reads=joined(self.reads, reads), writes=joined(self.writes, writes), keys=joined(self.keys, keys)
        )

    @classmethod
    def of(cls, relation: Relation) -> "Step":
        return cls(
            relation.name, reads=relation.reads, writes=[relation.name], portable=relation.portable, relation=relation
        )


DECLARED: dict[str, Step] = {}
"""The steps of the modules imported so far."""


def step(
    name: str,
    *,
    reads: Names = (),
    writes: Names = (),
    keys: Names = (),
    portable: bool = False,
    adapt: Callable[[Study, Step], Step | None] | None = None,
    amends: Names = (),
) -> Callable[[Function], Function]:
    """Make a function a step of its analysis. It can reach what it declares, and runs again when any of that changes.

    Args:
        reads: The tables and views that it queries.
        writes: The declared tables that it fills.
        keys: The keys of its section that it finds in `ctx.settings`, and those of `ctx.study`, such as "study.seed".
            A property counts as a key. With "study.codes" it gets the named code lists that its other keys reach.
        portable: Whether the Ibis expressions that it stores may run on Spark.
        adapt: Fits the declaration to one study, or gives None to leave the step out. Every refresh calls it, so its
            module must import nothing slow.
        amends: Those of its tables that it finds as the last refresh left them, where `ctx.amending` is true.
    """

    def address(function: Callable[..., Any] | None) -> str:
        return f"{function.__module__}:{function.__name__}" if function else ""

    def split(names: Names) -> list[str]:
        return (names if isinstance(names, str) else " ".join(names)).split()

    def register(function: Function) -> Function:
        DECLARED[name] = Step(
            name, address(function), split(reads), split(writes), split(keys), portable, address(adapt), split(amends)
        )
        return function

    return register
