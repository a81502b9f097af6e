"""Coarser ROC, decision and calibration curves. They count instances, of which one person has several.

Each stretch of a curve comes with the keys of its first min_count persons with the outcome, and of those without. That
is enough to tell whether any run of stretches has min_count distinct persons.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from comorbase.disclosure.counts import is_small, rounded
from comorbase.study.export import Export

_MODEL = ["outcome", "model"]


def _persons(stretches: Iterable[Any], settings: Export) -> int:
    """How many distinct persons the stretches have, up to min_count."""
    found: set[int] = set()
    for keys in stretches:
        found.update(keys.tolist())
        if len(found) >= settings.min_count:
            break
    return min(len(found), settings.min_count)


def _few(keys: np.ndarray, settings: Export) -> bool:
    """Whether these rows have a few persons with the outcome, or a few without."""
    return any(is_small(_persons(column, settings), settings) for column in keys.T)


def thinned(rows: pd.DataFrame, settings: Export) -> pd.DataFrame:
    """Keep the thresholds at which neither a cell, nor its change from the last one kept, is a few persons'.

    The walk goes both ways from the stated threshold, if there is one.
    """
    rows = rows.sort_values("step", ignore_index=True)
    keys = rows[["event_keys", "other_keys"]].to_numpy()
    shown = rounded(rows[["true_positives", "false_positives"]].astype("float64").to_numpy(), settings)
    stated = rows["stated"].fillna(False).to_numpy(bool) if "stated" in rows else np.zeros(len(rows), bool)
    kept = set()
    for at in rows.groupby(_MODEL).indices.values():
        usable = [
            n
            for n, row in enumerate(at)
            if not (np.isnan(shown[row, 0]) or _few(keys[at[:n]], settings) or _few(keys[at[n:]], settings))
        ]
        if not usable:
            continue
        start = int(stated[at[usable]].argmax())
        for walk in (usable[start:], usable[start::-1]):
            last = walk[0]
            for n in walk:
                step = np.abs(shown[at[n]] - shown[at[last]])
                if not (is_small(step, settings).any() or _few(keys[at[min(n, last) : max(n, last)]], settings)):
                    kept.add(at[last := n])
    return rows.loc[sorted(kept)].astype({"stated": bool} if "stated" in rows else {})


def pooled_bins(rows: pd.DataFrame, settings: Export) -> pd.DataFrame:
    """Join a calibration curve's bins, from the highest risk down, until each has enough persons with the outcome."""
    rows = rows.sort_values("bin", ascending=False, ignore_index=True)
    keys, pools = rows[["event_keys", "other_keys"]].to_numpy(), np.zeros(len(rows), int)
    persons = {name: np.zeros(len(rows)) for name in ("persons", "event_persons", "other_persons")}

    def enough(at: np.ndarray) -> bool:
        return _persons(keys[at, 0], settings) >= settings.min_count and not _few(keys[at], settings)

    for at in rows.groupby(_MODEL).indices.values():
        start = 0
        for end in range(1, len(at) + 1):
            if end == len(at) or (enough(at[start:end]) and enough(at[end:])):
                pool, start = at[start:end], end
                pools[pool] = end
                for name, stretches in zip(persons, (keys[pool].ravel(), *keys[pool].T), strict=True):
                    persons[name][pool] = _persons(stretches, settings)
    sums = {name: (name, "sum") for name in ("instances", "events", "expected")}
    sums |= {name: (name, "max") for name in persons} | {"bin": ("bin", "min"), "last_bin": ("bin", "max")}
    found = rows.assign(pool=pools, **persons).groupby([*_MODEL, "pool"]).agg(**sums)
    return found.assign(predicted=found["expected"] / found["instances"]).reset_index()
