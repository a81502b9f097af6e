"""Paths along directed pairs, with the persons who took every step in order."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from comorbase.udf.histories import Array, Histories, grouped
from comorbase.udf.machine import kernel, prefetch

Path = tuple[int, ...]
SHORTEST = 3
_BATCH = 200_000


@dataclass
class Walks:
    """A person has each key once, so a walk along a path is its person and the entry of its last step."""

    histories: Histories
    periods: Array
    """As in udf.succession. Every step but the first must fall in one."""
    directed: Array
    """By earlier and later key, whether that is a step."""
    window: int

    def __post_init__(self) -> None:
        starts, keys, _ = self.histories
        self._at_risk = np.zeros(len(keys), np.bool_)
        _mark_at_risk(self.histories, self.periods, self._at_risk)
        persons, entries = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
        for first in range(0, len(starts) - 1, _BATCH):
            bounds = starts[first : first + _BATCH + 1]
            person = np.repeat(np.arange(first, first + len(bounds) - 1, dtype=np.int32), np.diff(bounds))
            entry = np.arange(bounds[0], bounds[-1], dtype=np.int32)
            rows = self._steps(person, entry)[0]
            rows = rows[np.diff(rows, prepend=-1) > 0]
            persons.append(person[rows])
            entries.append(entry[rows])
        self._person, self._entry = np.concatenate(persons), np.concatenate(entries)
        self._of_key, self._order = grouped(keys[self._entry], len(self.directed))

    def _steps(self, person: Array, entry: Array) -> Array:
        arguments = self.histories, self._at_risk, self.directed, self.window, person, np.ascontiguousarray(entry)
        found = np.empty((2, 2 * len(entry)), np.int32)
        if (count := _steps(*arguments, found)) > found.shape[1]:
            _steps(*arguments, found := np.empty((2, count), np.int32))
        return found[:, :count]

    def _beginning(self, key: int) -> tuple[Array, Array]:
        rows = self._order[self._of_key[key] : self._of_key[key + 1]]
        return self._person[rows], self._entry[rows]

    def _longer(self, person: Array, entry: Array, least: int) -> Iterator[tuple[int, Array, Array]]:
        """Each next key that enough of these walks reach, with their rows and their new entries."""
        rows, entries = self._steps(person, entry)
        starts, order = grouped(self.histories.keys[entries], len(self.directed))
        for key in np.flatnonzero(np.diff(starts) >= least).tolist():
            own = order[starts[key] : starts[key + 1]]
            yield key, rows[own], entries[own]

    def commonest(self, least: int, longest: int, most: int) -> list[Path]:
        """Of each length, the `most` paths with the most persons, if they have `least`."""
        best: dict[int, list[tuple[int, Path]]] = {length: [] for length in range(SHORTEST, longest + 1)}

        def search(path: Path, person: Array, entry: Array) -> None:
            if len(path) >= SHORTEST:
                kept = best[len(path)]
                (heapq.heappush if len(kept) < most else heapq.heappushpop)(kept, (len(person), path))
            bars = [kept[0][0] if len(kept) == most else least for length, kept in best.items() if length > len(path)]
            if bars and len(person) >= min(bars):
                for key, rows, entries in self._longer(person, entry, min(bars)):
                    search((*path, key), person[rows], entries)

        for key in range(len(self.directed)):
            search((key,), *self._beginning(key))
        return sorted(path for kept in best.values() for _, path in kept)

    def taken(self, paths: list[Path]) -> Iterator[tuple[Path, Array, Array]]:
        """Each path with its persons, and the days of their steps as steps by persons."""
        wanted, unfinished = set(paths), {path[:length] for path in paths for length in range(1, len(path))}
        begun = wanted | unfinished

        def follow(path: Path, person: Array, entries: Array) -> Iterator[tuple[Path, Array, Array]]:
            if path in wanted:
                yield path, person, self.histories.days[entries]
            for key, rows, entry in self._longer(person, entries[-1], 1) if path in unfinished else ():
                if (*path, key) in begun:
                    yield from follow((*path, key), person[rows], np.vstack([entries[:, rows], entry]))

        for key in sorted({path[0] for path in paths}):
            person, entry = self._beginning(key)
            yield from follow((key,), person, entry[None])


@kernel
def _mark_at_risk(histories: Histories, periods: Array, found: Array) -> None:
    starts, _, days = histories
    for row in range(len(periods)):
        for entry in range(starts[periods[row, 0]], starts[periods[row, 0] + 1]):
            found[entry] |= periods[row, 3] <= days[entry] <= periods[row, 4]


@kernel
def _steps(
    histories: Histories, at_risk: Array, directed: Array, window: int, person: Array, entry: Array, out: Array
) -> int:
    """Count the steps from these entries. As far as `out` has room, it gets the row and the next entry of each."""
    starts, keys, days = histories
    count = 0
    for row in range(entry.size):
        coming = min(row + 12, entry.size - 1)
        prefetch(starts, person[coming] + 1)
        prefetch(keys, entry[coming])
        prefetch(days, entry[coming])
        key, day = keys[entry[row]], days[entry[row]]
        for later in range(entry[row] + 1, starts[person[row] + 1]):
            if days[later] > day + window:
                break
            if directed[key, keys[later]] and days[later] > day and at_risk[later]:
                if count < out.shape[1]:
                    out[0, count], out[1, count] = row, later
                count += 1
    return count
