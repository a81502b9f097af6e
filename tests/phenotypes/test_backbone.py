import numpy as np
import pytest
from scipy.optimize import least_squares

from comorbase.udf import backbone


def expected_strengths(y):
    products = np.outer(y, y)
    np.fill_diagonal(products, 0)
    return (products / (1 - products)).sum(axis=1)


def literal_weights(vectors, bins=30, cap=0.99):
    information = -0.5 * np.log(1 - np.clip(np.corrcoef(vectors), 0, cap) ** 2)
    upper = np.triu_indices(len(vectors), 1)
    weights = np.zeros(information.shape, dtype=int)
    weights[upper] = np.digitize(information[upper], np.histogram_bin_edges(information[upper], bins)[1:-1])
    return weights


def planted_vectors(nodes, seed, shared=0.0):
    random = np.random.default_rng(seed)
    own = random.normal(size=(6, 80))[random.integers(6, size=nodes)]
    return (
        own * random.uniform(0.3, 2.5, (nodes, 1)) + random.normal(size=(nodes, 80)) + shared * random.normal(size=80)
    )


def square(strips):
    nodes = strips[0].shape[1]
    rows = np.vstack([np.pad(strip, [(0, 0), (nodes - strip.shape[1], 0)]) for strip in strips])
    return np.pad(rows, [(0, nodes - len(rows)), (0, 0)])


@pytest.mark.parametrize(("nodes", "shared"), [(5, 0), (257, 0), (600, 0), (600, 3)])
def test_weights_are_the_binned_mutual_information(nodes, shared):
    vectors = planted_vectors(nodes, 1, shared)
    for threads in (1, 3):
        assert np.array_equal(square(backbone.similarity(vectors, threads=threads)), literal_weights(vectors))


def test_a_duplicate_does_not_flatten_the_bins_and_opposite_or_constant_rows_are_unlinked():
    vectors = planted_vectors(600, 2)
    vectors[1], vectors[2], vectors[3] = vectors[0], -vectors[0], 0.1
    weights = square(backbone.similarity(vectors))
    assert weights[0, 1:4].tolist() == [29, 0, 0]
    assert not weights[3].any()
    assert len(np.unique(weights)) > 10


def test_edges_equal_those_of_levenberg_marquardt():
    vectors = planted_vectors(120, 3)
    weights = literal_weights(vectors)
    strengths = (weights + weights.T).sum(axis=1)
    y = least_squares(lambda y: expected_strengths(y) - strengths, np.full(120, 0.5), method="lm", xtol=1e-14).x
    p_values = np.outer(y, y) ** weights
    edges = backbone.backbone(backbone.similarity(vectors))
    assert len(edges.a) > 100
    assert np.array_equal((edges.a, edges.b), np.nonzero(p_values < 0.05))
    assert edges.p_value == pytest.approx(p_values[edges.a, edges.b], rel=1e-6)
    a, b = np.triu_indices(120, 1)
    assert backbone.p_values([f"n{i}" for i in b], [f"n{i}" for i in a], weights[a, b]) == pytest.approx(p_values[a, b])


@pytest.mark.parametrize(
    "strengths", [[7, 7], [1, 1, 0], [3, 4, 5], [6, 1, 2, 3], [2900] + [29] * 100, [29] * 50, [10**6, 10**6, 1, 1]]
)
def test_degenerate_networks_are_solved(strengths):
    decay = backbone.solve(np.array(strengths))
    assert expected_strengths(np.exp(-decay)) == pytest.approx(strengths, rel=1e-7)


@pytest.mark.parametrize("seed", range(200))
def test_every_random_network_gets_its_strengths(seed):
    random = np.random.default_rng(seed)
    nodes = random.integers(2, 40)
    pull = random.lognormal(random.uniform(-3, 1), random.uniform(0, 2), nodes)
    weights = np.triu(np.minimum(random.poisson(np.outer(pull, pull)), 254), 1)
    strengths = (weights + weights.T).sum(axis=1)
    assert expected_strengths(np.exp(-backbone.solve(strengths))) == pytest.approx(strengths, rel=1e-7)


@pytest.mark.parametrize(
    ("a", "b", "weight"), [([1], [2], [0.5]), ([1], [2], [-1]), ([1], [1], [1]), ([1, 2], [2, 1], [1, 1])]
)
def test_an_edge_list_that_the_model_cannot_mean_is_refused(a, b, weight):
    with pytest.raises(ValueError, match="the backbone needs"):
        backbone.p_values(a, b, weight)
