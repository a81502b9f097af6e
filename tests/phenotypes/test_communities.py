from typing import get_args

import networkx
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from comorbase.analyses.phenotypes.settings import Method
from comorbase.udf import communities
from comorbase.udf.layout import force_layout


def planted(sizes, inside, between, seed=0):
    random = np.random.default_rng(seed)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    chance = np.where(truth[:, None] == truth, inside, between)
    a, b = np.nonzero(np.triu(random.random(chance.shape) < chance, 1))
    return communities.adjacency(len(truth), a, b, random.integers(1, 30, len(a))), truth


@pytest.mark.parametrize("method", get_args(Method))
def test_every_method_finds_planted_clusters_and_prints_nothing(method, capsys):
    graph, truth = planted([20, 40, 30], 0.7, 0.004)
    assert adjusted_rand_score(truth, communities.clusters(graph, 1, method)) > 0.95
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("method", get_args(Method))
def test_every_component_is_clustered_and_lone_nodes_are_not(method):
    graph = communities.adjacency(7, np.array([0, 3, 3, 4]), np.array([1, 4, 5, 5]), np.ones(4))
    assert communities.clusters(graph, 1, method).tolist() == [2, 2, -1, 1, 1, 1, -1]
    assert communities.components(graph).tolist() == [2, 2, 3, 1, 1, 1, 4]


@pytest.mark.parametrize("resolution", [0.7, 1, 2])
def test_louvain_reaches_the_modularity_of_networkx(resolution):
    ours, theirs = [], []
    for seed in range(4):
        graph, _ = planted([15, 25, 40, 60, 80], 0.15, 0.02, seed)
        network = networkx.from_scipy_sparse_array(graph.astype(float))
        labels = communities.louvain(graph, seed, resolution)
        assert np.array_equal(labels, communities.louvain(graph, seed, resolution))
        found = [np.flatnonzero(labels == label) for label in set(labels)]
        peer = networkx.community.louvain_communities(network, resolution=resolution, seed=seed)
        ours.append(networkx.community.modularity(network, found, resolution=resolution))
        theirs.append(networkx.community.modularity(network, peer, resolution=resolution))
    assert np.mean(ours) > np.mean(theirs) - 0.005


def test_agreement_and_recovery_of_two_clusterings():
    labels, other = np.array([1, 1, 1, 1, 5, 5, 5, -1]), np.array([2, 2, 2, 1, 1, -1, -1, 2])
    first, second = [1, 1, 1, 1, 5, 5, 5], [2, 2, 2, 1, 1, 8, 9]
    expected = adjusted_rand_score(first, second), normalized_mutual_info_score(first, second)
    assert communities.agreement(labels, other) == pytest.approx(expected)
    assert communities.recovery(labels, other) == pytest.approx({1: 3 / 4, 5: 1 / 3})


def test_the_forces_alone_draw_a_cluster_together():
    graph, truth = planted([60, 80, 100, 1, 1], 0.3, 0.002)
    places = force_layout(graph, np.zeros(len(truth), dtype=int), 1)
    distances = cdist(places, places)
    np.fill_diagonal(distances, np.inf)
    assert np.abs(places).max() == 1
    assert distances.min() > 0
    assert np.mean(truth[distances.argmin(axis=1)] == truth) > 0.95
