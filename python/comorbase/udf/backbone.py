"""The backbone of a weighted network under the weighted configuration model (Gemmetto et al. 2017).

Each node gets a value y such that its strength is expected: strength_i = sum over j != i of y_i y_j / (1 - y_i y_j).
An edge of whole weight w then has the p-value (y_i y_j) ** w. Here a node's value is its decay, -log y.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

from comorbase.udf.machine import U, kernel

Floats = NDArray[np.float64]
Weights = NDArray[np.uint8]

STRIP = 256
"""Rows of the similarity matrix that are worked out together."""
KEPT_PAIRS = 2**26
"""So many correlations are kept from finding their range, at four bytes each. The others are worked out again."""
TOLERANCE = 1e-9
"""The greatest relative gap between a node's strength and its expected strength."""


class Edges(NamedTuple):
    a: NDArray[np.int32]
    b: NDArray[np.int32]
    weight: Weights
    p_value: Floats


def p_values(a: ArrayLike, b: ArrayLike, weight: ArrayLike) -> Floats:
    """The p-value of each edge of an undirected network. Nodes have any labels; list each pair once."""
    weights = np.asarray(weight, dtype=np.float64)
    if not np.all((weights >= 0) & (weights % 1 == 0)):
        raise ValueError("the backbone needs weights that are whole numbers from 0")
    _, ends = np.unique(np.concatenate([np.asarray(a), np.asarray(b)]), return_inverse=True)
    first, second = np.split(ends, 2)
    pairs = np.minimum(first, second) * len(ends) + np.maximum(first, second)
    if np.any(first == second) or len(np.unique(pairs)) < len(pairs):
        raise ValueError("the backbone needs each pair of nodes once, and no edge from a node to itself")
    decay = solve(np.bincount(ends, np.tile(weights, 2)))
    return np.exp(-weights * np.where(weights > 0, decay[first] + decay[second], 0))


def solve(strengths: NDArray[np.number]) -> Floats:
    """Each node's -log y; infinite for a node with no strength.

    The negative log-likelihood is convex in these, and nodes of equal strength share a value. Newton's method with
    conjugate gradients needs no matrix.
    """
    decay = np.full(len(strengths), np.inf)
    linked = strengths > 0
    if not linked.any():
        return decay
    strength, group, counts = np.unique(strengths[linked].astype(np.float64), return_inverse=True, return_counts=True)
    nodes = counts.astype(np.float64)
    y = strength / np.sqrt(strength @ nodes + strength**2)
    expected, curvature = _expectations(y, nodes)
    for _ in range(200):
        gap = expected / strength - 1
        if np.abs(gap).max() < TOLERANCE:
            decay[linked] = -np.log(y)[group]
            return decay
        step = _newton_step(y, nodes, curvature, expected - strength, min(0.01, np.abs(gap).max()))
        step /= max(1, np.abs(step).max() / 4)
        for _ in range(60):
            trial = y * np.exp(-step)
            if _feasible(trial, nodes):
                expected, curvature = _expectations(trial, nodes)
                # The objective is convex along the step, so its slope tells a step that went too far.
                if (nodes * step) @ (expected - strength) > -0.5 * (nodes * step) @ (gap * strength):
                    break
            step /= 2
        y = trial
    raise ArithmeticError(f"the configuration model did not converge: strengths are off by {np.abs(gap).max():.1e}")


def _feasible(y: Floats, nodes: Floats) -> bool:
    """Whether y_i y_j < 1 for every two nodes. One hub may have y above 1."""
    top = int(y.argmax())
    return bool(y[top] * (y[top] if nodes[top] > 1 else np.delete(y, top).max(initial=0)) < 1)


def _newton_step(y: Floats, nodes: Floats, curvature: Floats, excess: Floats, tolerance: float) -> Floats:
    """Conjugate gradients, preconditioned by the diagonal, in the inner product that counts each group's nodes."""
    step, residual = np.zeros_like(y), excess.copy()
    direction = residual / curvature
    size = start = (nodes * residual * direction).sum()
    for _ in range(100):
        product = curvature * direction
        _add_covariances(y, nodes, direction, product)
        bend = (nodes * direction * product).sum()
        if bend <= 0:
            break
        step += size / bend * direction
        residual -= size / bend * product
        size, before = (nodes * residual**2 / curvature).sum(), size
        if size <= tolerance**2 * start:
            break
        direction = residual / curvature + size / before * direction
    return step


def _expectations(y: Floats, nodes: Floats) -> tuple[Floats, Floats]:
    """The mean and the variance of the strength of one node of each group."""
    mean, variance = np.zeros((2, len(y)))
    _add_moments(y, nodes, mean, variance)
    return mean, variance


@kernel(fastmath={"reassoc", "contract"})
def _add_moments(y: Floats, nodes: Floats, mean: Floats, variance: Floats) -> None:
    """Each pair of groups is visited once, for both."""
    for i in range(len(y)):
        own, size = y[i], nodes[i]
        weight = own * own / (1 - own * own) if size > 1 else 0.0
        first, second = (size - 1) * weight, (size - 1) * weight * (1 + weight)
        for j in range(U(i)):
            weight = own * y[j] / (1 - own * y[j])
            spread = weight * (1 + weight)
            first += nodes[j] * weight
            second += nodes[j] * spread
            mean[j] += size * weight
            variance[j] += size * spread
        mean[i], variance[i] = first, second


@kernel(fastmath={"reassoc", "contract"})
def _add_covariances(y: Floats, nodes: Floats, vector: Floats, out: Floats) -> None:
    """Add the product of the vector with the Hessian's part off its diagonal."""
    for i in range(len(y)):
        own, given = y[i], nodes[i] * vector[i]
        total = (nodes[i] - 1) * vector[i] * (own / (1 - own * own)) ** 2 if nodes[i] > 1 else 0.0
        for j in range(U(i)):
            product = own * y[j]
            spread = product / ((1 - product) * (1 - product))
            total += nodes[j] * vector[j] * spread
            out[j] += given * spread
        out[i] += total


def similarity(
    vectors: NDArray[np.floating], bins: int = 30, max_correlation: float = 0.99, threads: int = 1
) -> list[Weights]:
    """The binned Gaussian mutual information of every two rows; 0 for a negative correlation.

    It comes as strips of the upper triangle, a byte a pair: strip k starts at row and column k * STRIP.
    """
    unit = _unit(vectors)
    starts = range(0, len(unit) - 1, STRIP)
    kept: dict[int, NDArray[np.floating]] = {}

    def correlations(start: int) -> NDArray[np.floating]:
        strip = unit[start : start + STRIP] @ unit[start:].T
        strip[np.tril_indices(len(strip))] = strip[0, 1]
        return np.clip(strip, 0, max_correlation, out=strip)

    def extremes(start: int) -> tuple[np.floating, np.floating]:
        strip = correlations(start)
        if start * len(unit) < KEPT_PAIRS:
            kept[start] = strip
        return strip.min(), strip.max()

    def weights(start: int) -> Weights:
        scaled = _information(kept.pop(start) if start in kept else correlations(start))
        scaled -= low
        scaled *= bins / (high - low) if high > low else 0
        strip = np.clip(scaled, 0, bins - 1, out=scaled).astype(np.uint8)
        strip[np.tril_indices(len(strip))] = 0
        return strip

    # One BLAS thread for each strip gives the same sums whatever the number of threads.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        least, greatest = unit.dtype.type(max_correlation), unit.dtype.type(0)
        for strip_least, strip_greatest in pool.map(extremes, starts):
            least, greatest = min(least, strip_least), max(greatest, strip_greatest)
            if least == 0 and greatest == unit.dtype.type(max_correlation):
                break  # No later strip can widen the range, and those not yet begun are cancelled.
        low, high = _information(np.array([least, greatest]))
        return list(pool.map(weights, starts))


def edge_similarity(vectors: NDArray[np.floating], edges: Edges, max_correlation: float = 0.99) -> Floats:
    """The Gaussian mutual information itself, for the edges that backbone() gives."""
    unit, found = _unit(vectors), np.empty(len(edges.a))
    for start in range(0, len(unit), STRIP):
        rows = slice(*np.searchsorted(edges.a, [start, start + STRIP]))
        found[rows] = (unit[start : start + STRIP] @ unit[start:].T)[edges.a[rows] - start, edges.b[rows] - start]
    return np.asarray(_information(found.clip(0, max_correlation)).round(4))


def _unit(vectors: NDArray[np.floating]) -> NDArray[np.floating]:
    unit = vectors - vectors.mean(axis=1, keepdims=True)
    length = np.sqrt(np.einsum("ij,ij->i", unit, unit))
    unit /= np.where(np.ptp(vectors, axis=1) > 0, length, np.inf)[:, None]
    return unit


def _information(correlation: NDArray[np.floating]) -> NDArray[np.floating]:
    """In place."""
    np.subtract(1, np.square(correlation, out=correlation), out=correlation)
    return np.multiply(np.log(correlation, out=correlation), -0.5, out=correlation)


def backbone(strips: list[Weights], level: float = 0.05) -> Edges:
    """The edges with a p-value below the level, with a < b, from the strips that similarity() gives."""
    strengths = np.zeros(strips[0].shape[1], dtype=np.int64)
    for start, strip in _placed(strips):
        strengths[start : start + len(strip)] += strip.sum(axis=1, dtype=np.uint32)
        strengths[start:] += strip.sum(axis=0, dtype=np.uint32)
    decay = solve(strengths)
    room = np.empty((3, strips[0].size + 1), np.int32)
    found = (
        room[:, : _significant(strip, decay[start:], start, -np.log(level), room)] for start, strip in _placed(strips)
    )
    a, b, weight = np.hstack([part.copy() for part in found])
    return Edges(a, b, weight.astype(np.uint8), np.exp(-(decay[a] + decay[b]) * weight))


def _placed(strips: list[Weights]) -> Iterator[tuple[int, Weights]]:
    return ((strips[0].shape[1] - strip.shape[1], strip) for strip in strips)


@kernel
def _significant(strip: Weights, decay: Floats, start: int, limit: float, out: NDArray[np.int32]) -> int:
    """List and count a strip's edges. A weight of 0 never passes, even beside an infinite decay."""
    kept = 0
    for i in range(strip.shape[0]):
        for j in range(U(i + 1), U(strip.shape[1])):
            if strip[i, j] * (decay[i] + decay[j]) > limit:
                out[0, kept], out[1, kept], out[2, kept] = start + i, start + np.int64(j), strip[i, j]
                kept += 1
    return kept
