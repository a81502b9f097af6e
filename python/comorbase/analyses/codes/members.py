"""Which of the data's codes a list holds."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from comorbase.codes.catalogue import look_up
from comorbase.codes.lists import Resolver, describe_spec
from comorbase.codes.patterns import CodeSet
from comorbase.codes.spec import CodeSpec
from comorbase.codes.systems import TITLES

if TYPE_CHECKING:
    from comorbase.engine.context import Context

__all__ = ["Member", "describe_spec", "members", "other_members"]

_OTHER_CODES = {
    "atc": "SELECT DISTINCT atc FROM store.drugs",
    "procedure": "SELECT DISTINCT code FROM store.procedures",
}


class Member(NamedTuple):
    code_key: int
    system: str
    code: str


def _doubts(resolver: Resolver, held: CodeSet, codes: list[str]) -> Iterator[str]:
    """What may make a list find fewer records than its writer expects."""
    single = sorted({span.low for span, _ in resolver.written if span.low == span.high and len(span.low) > 2})
    absent = [entry for entry in single if not any(code.startswith(entry) for code in codes)]
    if unknown := [entry for entry in absent if not look_up(resolver.system, entry, {})[0]]:
        yield f"neither {TITLES[resolver.system]} nor the data have {describe_spec(unknown)}. Check the spelling."
    # Codes that are too short for the built-in lists have one note, from ingest.
    own = CodeSet(tuple(span for span, _ in resolver.written))
    if short := [code for code in own.undecided(codes) if not held.holds(code)]:
        yield f"the data have {describe_spec(short)} with fewer characters than the list asks for. These do not count."


def members(ctx: "Context", spec: CodeSpec, where: str) -> list[Member]:
    """The rows of store.codes that the list holds. It must cover every system in the data."""
    codes = [Member(*row) for row in ctx.rows("SELECT code_key, system, code FROM store.codes ORDER BY code_key")]
    systems = sorted({code.system for code in codes})
    sets = {}
    for system in systems:
        resolver = Resolver(system, ctx.study.codes, len(systems) > 1)
        sets[system] = resolver.resolve(spec, where)
        for doubt in _doubts(resolver, sets[system], [code.code for code in codes if code.system == system]):
            ctx.note("codes", f"{where}: {doubt}")
    return [code for code in codes if sets[code.system].holds(code.code)]


def other_members(ctx: "Context", spec: CodeSpec, where: str, kind: Literal["atc", "procedure"]) -> list[str]:
    """The ATC codes of store.drugs, or the codes of store.procedures, that the list holds."""
    resolver = Resolver(kind, ctx.study.codes)
    held, codes = resolver.resolve(spec, where), sorted(code for (code,) in ctx.rows(_OTHER_CODES[kind]) if code)
    idle = [span for span, _ in resolver.written if codes and not any(map(span.holds, codes))]
    if entries := list(dict.fromkeys("-".join(dict.fromkeys(span)) for span in idle)):
        ctx.note("codes", f"{where}: nothing in the data matches {describe_spec(entries)}. Check the spelling.")
    return list(filter(held.holds, codes))
