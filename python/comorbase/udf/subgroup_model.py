"""Stored subgroup models, which are JSON text, and the assignment of new patients by them.

Every model has `method` and `features`. A code counts as the longest feature or member of `splits` that it starts
with, unless `exceptions` names its feature, or null for none: those are the codes that were translated or left out.
- lca: `shares`, `probabilities` (features by classes) and each class's cluster in `clusters`.
- vae: the encoder's `hidden` and `latent` weights, the latent `points` that were clustered, each point's cluster in
  `clusters`, and in `reach` how far from it a new point may lie and still join that cluster.
"""

import json
from collections.abc import Container, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

DECIMALS = 5  # of latent coordinates
OUTLIER = -1


def assign(model: str, code_lists: Sequence[Sequence[str | None] | None]) -> NDArray[np.int32]:
    """The cluster of each patient, or -1 for an outlier, from the diagnosis codes in the patient's window.

    `model` is the text in subgroups.models. Codes that the model does not use are passed over. A person whom the model
    was fitted on gets the cluster that subgroups.members holds.
    """
    stored = _load(model)
    profiles = _profiles(stored, code_lists)
    clusters = np.array(stored["clusters"], np.int32)
    if stored["method"] == "lca":
        return clusters[posterior(np.array(stored["shares"]), np.array(stored["probabilities"]), profiles).argmax(1)]
    from scipy.spatial import KDTree

    points = encode(np.array(stored["hidden"]), np.array(stored["latent"]), profiles)
    distance, nearest = KDTree(stored["points"]).query(points)
    near = distance <= np.array(stored["reach"])[nearest] + 2 * 10.0**-DECIMALS
    return np.where(near, clusters[nearest], OUTLIER).astype(np.int32)


def dump(parts: dict[str, Any]) -> str:
    """A model's text."""
    return json.dumps(parts, separators=(",", ":"), default=lambda array: array.tolist())


def longest_prefix(code: str, prefixes: Container[str]) -> str | None:
    return next((code[:length] for length in range(len(code), 0, -1) if code[:length] in prefixes), None)


def encode(hidden: np.ndarray, latent: np.ndarray, profiles: csr_array) -> np.ndarray:
    """The latent mean of each profile. Each matrix of weights has its bias as the last row."""
    units = np.maximum(profiles @ hidden[:-1] + hidden[-1], 0)
    return (units @ latent[:-1] + latent[-1]).round(DECIMALS)


def posterior(shares: np.ndarray, probabilities: np.ndarray, profiles: csr_array) -> np.ndarray:
    """The probability of each latent class, for each profile."""
    absent = np.log1p(-probabilities)
    joint = profiles @ (np.log(probabilities) - absent) + absent.sum(axis=0) + np.log(shares)
    joint = np.exp(joint - joint.max(axis=1, keepdims=True))
    return joint / joint.sum(axis=1, keepdims=True)


@lru_cache(maxsize=4)
def _load(model: str) -> dict[str, Any]:
    try:
        stored = json.loads(model)
    except ValueError:
        stored = None
    if not isinstance(stored, dict) or stored.get("method") not in ("lca", "vae"):
        raise ValueError("This is no subgroup model. Give the column model of subgroups.models.")
    return stored


def _profiles(stored: dict[str, Any], code_lists: Sequence[Sequence[str | None] | None]) -> csr_array:
    columns = {feature: column for column, feature in enumerate(stored["features"])}
    prefixes = {*columns, *stored["splits"]}

    @cache
    def column_of(code: str) -> int | None:
        code = code.strip().upper().replace(".", "").rstrip("-")
        return columns.get(stored["exceptions"].get(code, longest_prefix(code, prefixes)))

    matrix = np.zeros((len(code_lists), len(columns)), np.uint8)
    for row, codes in enumerate(code_lists):
        for code in () if codes is None else codes:
            if code is not None and (column := column_of(code)) is not None:
                matrix[row, column] = 1
    return csr_array(matrix)
