"""Each person's first records, in order of day, as three flat arrays. Days count from 1970."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from comorbase.udf.machine import kernel

Array = NDArray[Any]
NEVER = 2**31 - 1
NO_STAY = -1


class Histories(NamedTuple):
    starts: Array
    """Person i has the entries from starts[i] up to starts[i + 1]."""
    keys: Array
    days: Array


def grouped(labels: Array, count: int) -> tuple[Array, Array]:
    """A counting sort: the rows with label i are order[starts[i] : starts[i + 1]], as they came."""
    starts, order = np.zeros(count + 2, np.int64), np.empty(labels.size, np.uint32)
    _group(np.ascontiguousarray(labels, np.int32), count, starts, order)
    return starts[:-1], order


@kernel
def _group(labels: Array, count: int, starts: Array, order: Array) -> None:
    for label in labels:
        starts[label + 2] += 1
    for label in range(count):
        starts[label + 2] += starts[label + 1]
    for row in range(labels.size):
        order[starts[labels[row] + 1]] = row
        starts[labels[row] + 1] += 1


def first_records(persons: int, person: Array, code: Array, day: Array, stay: Array, members: Array) -> Histories:
    """The first day of each key, from records in any order. A row of `members` is a code and a key that holds it.

    `stay` is a small number that tells a person's stays apart. The records of one stay all count on its last day.
    """
    codes, keys = np.ascontiguousarray(members.reshape(-1, 2).T, np.int32)
    of_code, order = grouped(codes, int(max(codes.max(initial=0), code.max(initial=0))) + 1)
    room = int(np.diff(of_code)[code].sum())
    found = Histories(np.zeros(persons + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.int32))
    scratch = np.full(keys.max(initial=0) + 1, NEVER, np.int32), np.empty(stay.max(initial=0) + 2, np.int32)
    size = _first_records(*grouped(person, persons), code, day, stay, of_code, keys[order], *scratch, found)
    return Histories(found.starts, found.keys[:size].copy(), found.days[:size].copy())


@kernel
def _first_records(
    of_person: Array,
    order: Array,
    code: Array,
    day: Array,
    stay: Array,
    of_code: Array,
    holding: Array,
    first: Array,
    stay_end: Array,
    out: Histories,
) -> int:
    starts, keys, days = out
    size = 0
    for person in range(of_person.size - 1):
        rows, start = order[of_person[person] : of_person[person + 1]], size
        for row in rows:
            stay_end[stay[row]] = day[row]
        for row in rows:
            stay_end[stay[row]] = max(stay_end[stay[row]], day[row])
        for row in rows:
            on = day[row] if stay[row] == NO_STAY else stay_end[stay[row]]
            for member in range(of_code[code[row]], of_code[code[row] + 1]):
                key = holding[member]
                if first[key] == NEVER:
                    keys[size] = key
                    size += 1
                first[key] = min(first[key], on)
        for entry in range(start, size):
            key, place = keys[entry], entry
            while place > start and days[place - 1] > first[key]:
                keys[place], days[place] = keys[place - 1], days[place - 1]
                place -= 1
            keys[place], days[place], first[key] = key, first[key], NEVER
        starts[person + 1] = size
    return size


def narrowed(histories: Histories, most: int) -> Histories:
    """The same in two bytes a key, with all keys above `most` as `most`."""
    return histories._replace(keys=np.minimum(histories.keys, most).astype(np.uint16))


def joined(parts: list[Histories]) -> Histories:
    """The persons of all the parts, in turn."""
    starts = np.cumsum(np.concatenate([[0], *(np.diff(part.starts) for part in parts)]), dtype=np.int64)
    return Histories(starts, np.concatenate([part.keys for part in parts]), np.concatenate([p.days for p in parts]))
