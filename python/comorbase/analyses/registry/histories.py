"""Read each person's first records, a batch of persons at a time, so that memory does not grow with the records."""

from collections.abc import Iterator, Sequence

import numpy as np

from comorbase.engine.context import Context
from comorbase.udf.histories import NO_STAY, Array, Histories, first_records, joined, narrowed

BATCH_RECORDS = 6_000_000


def in_batches(
    ctx: Context, view: str, members: Sequence[tuple[int, int]], by_stay: bool = False
) -> Iterator[tuple[range, Histories]]:
    """Each batch's person keys and histories. The step must read the view and store.persons.

    The view has person_key, code_key (from -1), day and perhaps stay. Each member is a code and a key that holds it.
    """
    [(persons, records)] = ctx.rows(f"SELECT count(*), (SELECT count(*) FROM {view}) FROM store.persons")
    size = max(persons // (records // BATCH_RECORDS + 1), 1) + 1
    held = np.array(members, np.int32).reshape(-1, 2) + np.array([1, 0])
    for first in range(0, persons, size):
        ctx.progress(first, persons)
        batch = range(first, min(first + size, persons))
        person, code, day, *stay = ctx.arrays(
            f"SELECT (person_key - {first})::INTEGER, (code_key + 1)::INTEGER, day{', stay' * by_stay} FROM {view} "
            f"WHERE person_key BETWEEN {first} AND {batch[-1]}"
        ).values()
        yield batch, first_records(len(batch), person, code, day, stay[0] if stay else np.full_like(day, NO_STAY), held)


def whole(ctx: Context, view: str, members: Sequence[tuple[int, int]], most: int, by_stay: bool = False) -> Histories:
    """Everyone's histories, in six bytes an entry. Keys above `most` become `most`."""
    parts = [narrowed(part, most) for _, part in in_batches(ctx, view, members, by_stay)]
    return joined(parts or [Histories(np.zeros(1, np.int64), np.empty(0, np.uint16), np.empty(0, np.int32))])


def matrix(ctx: Context, query: str) -> Array:
    """A query's whole numbers, as rows by columns."""
    return np.stack([column.astype(np.int32) for column in ctx.arrays(query).values()], axis=1)
