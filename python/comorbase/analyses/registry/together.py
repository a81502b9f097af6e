"""Fill a table of pairs that go together, for any group of persons."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from comorbase.engine.context import Context
from comorbase.udf.histories import Array

READS = "work.overlapping_categories store.source store.persons"


def marked(categories: Sequence[str], pairs: Iterable[tuple[str, str]]) -> Array:
    """Categories by categories: whether the two are one of these pairs, in either order."""
    place, found = {name: key for key, name in enumerate(categories)}, np.zeros((len(categories),) * 2, bool)
    for a, b in pairs:
        if a in place and b in place:
            found[place[a], place[b]] = True
    return found | found.T


def testable(ctx: Context, categories: Sequence[str]) -> Array:
    """Two categories that share a code go together by definition."""
    shared = marked(categories, ctx.rows("SELECT category, other FROM work.overlapping_categories"))
    return ~shared & ~np.eye(len(categories), dtype=bool)


def named(places: Array, names: Sequence[Any]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(places.astype(np.int32), pa.array(names, pa.string()))


def is_dated(ctx: Context) -> bool:
    return ctx.rows("SELECT calendar FROM store.source")[0][0] in ("shared", "shifted")


def write_pairs(ctx: Context, table: str, found: dict[str, Array], categories: Sequence[str]) -> None:
    """`found` is from udf.pairs.together, and the categories are in order of name."""
    left_out = ("a", "b") if is_dated(ctx) else ("a", "b", "a_first", "b_first", "same_day")
    columns = {name: column for name, column in found.items() if name not in left_out}
    ctx.write(table, {f"category_{side}": named(found[side], categories) for side in "ab"} | columns)
