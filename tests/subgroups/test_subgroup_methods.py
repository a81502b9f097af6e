"""The autoencoder, HDBSCAN, latent classes and the structure test, against planted truth and plain versions."""

import itertools

import numpy as np
import pytest
from scipy.special import logsumexp
from sklearn.metrics import adjusted_rand_score
from subgroup_samples import planted, purity

from comorbase.analyses.subgroups.settings import Clustering
from comorbase.udf import density, lca, structure, vae
from comorbase.udf.clustering import find_subgroups
from comorbase.udf.profiles import distinct

rng_of = np.random.default_rng


def test_the_written_out_gradient_is_the_numerical_one():
    rng = rng_of(0)
    flat, net = vae.layers(7, 5, 2)
    flat[:] = rng.normal(0, 0.4, len(flat))
    profiles, noise = (rng.random((16, 7)) < 0.4).astype(np.uint8), rng.standard_normal((16, 2))
    exact = vae.Layers(*(weights.astype(float) for weights in net))
    for weights, slope in zip(exact, vae.gradient(net, profiles, noise), strict=True):
        for place in np.ndindex(weights.shape):
            losses = []
            for move in (1e-6, -2e-6):
                weights[place] += move
                losses.append(vae.loss(exact, profiles, noise))
            weights[place] += 1e-6
            assert slope[place] == pytest.approx((losses[0] - losses[1]) / 2e-6, abs=1e-4)


def test_the_default_schedule_is_within_two_percent_of_one_ten_times_as_long():
    matrix, _, _ = planted(4400)
    profiles, rows = distinct(matrix)
    noise, steps = rng_of(0).standard_normal((len(rows), 2)), vae.default_steps(len(rows))
    short, long = (
        vae.loss(vae.fit(profiles, rows, vae.Schedule(n), rng_of(1)), matrix, noise) for n in (steps, 10 * steps)
    )
    assert short < 1.02 * long


@pytest.fixture(scope="module")
def eight_classes():
    matrix, truth, ideal = planted(5000, classes=8, features=60)
    return truth, ideal, find_subgroups(matrix, Clustering(resamples=6, shuffles=3), [1])


def test_lca_comes_within_three_hundredths_of_the_best_possible_rand_index(eight_classes):
    truth, ideal, found = eight_classes
    classes = found.partitions["lca"]
    assert found.structure["supported"] and found.structure["classes"] == 8
    labels = classes.passed(0.001)[classes.labels]
    assert adjusted_rand_score(truth, labels) > adjusted_rand_score(truth, ideal) - 0.03
    assert min(test.consensus for test in classes.tests) > 0.8


def test_vae_clusters_are_ninety_percent_pure(eight_classes):
    truth, _, found = eight_classes
    clusters = found.partitions["vae"]
    labels = clusters.passed(0.001)[clusters.labels]
    assert labels.max() >= 7 and (labels < 0).mean() < 0.5
    assert np.average(purity(truth, labels), weights=np.unique(labels[labels >= 0], return_counts=True)[1]) >= 0.9
    assert np.all(np.diff(np.bincount(clusters.labels + 1)[1:]) <= 0)


def without_classes(kind, persons=6000):
    rng = rng_of(3)
    if kind == "shuffled columns":
        return rng.permuted(planted(persons)[0], axis=0)
    p, draws = 0.9 / np.arange(1, 31) ** 0.9, rng.random((persons, 30))
    chances = {
        "two levels of coding": p * rng.choice([0.3, 1], (persons, 1)),
        "uneven coding": p * rng.random((persons, 1)),
        "uneven follow-up": 1 - (1 - p) ** rng.random((persons, 1)),
        "uneven frailty": 1 - (1 - p) ** rng.gamma(1, 1, (persons, 1)),
    }
    return (draws < chances[kind]).astype(np.uint8)


@pytest.mark.parametrize(
    "kind", ["shuffled columns", "two levels of coding", "uneven coding", "uneven follow-up", "uneven frailty"]
)
def test_data_with_no_classes_are_not_supported(kind):
    options = Clustering(methods=["lca"], resamples=2, shuffles=4, starts=4)
    verdict = find_subgroups(without_classes(kind), options, [1]).structure
    assert not verdict["supported"]
    assert (verdict["classes"] == 1) == (kind == "shuffled columns")  # BIC alone would report the others


@pytest.mark.parametrize("persons", [300, 400, 500, 600, 800])
def test_uneven_coding_is_not_supported_where_bic_only_just_sees_it(persons):
    options = Clustering(methods=["lca"], resamples=2, shuffles=4, starts=2)
    assert not find_subgroups(without_classes("two levels of coding", persons), options, [1]).structure["supported"]


def test_classes_are_supported_although_coding_is_uneven():
    matrix = planted(4000)[0] * (rng_of(1).random((4000, 30)) < rng_of(2).uniform(0.1, 1, (4000, 1)))
    assert find_subgroups(matrix, Clustering(methods=["lca"], resamples=2, shuffles=3), [1]).structure["supported"]


def test_trades_keep_both_margins_and_reach_every_matrix_equally_often():
    matrix = np.array([[1, 1, 0], [1, 0, 0], [0, 0, 1], [0, 0, 0]], np.uint8)
    every = (np.array(cells, np.uint8).reshape(4, 3) for cells in itertools.product((0, 1), repeat=12))
    seen = {m.tobytes(): 0 for m in every if all((m.sum(axis) == matrix.sum(axis)).all() for axis in (0, 1))}
    rng = rng_of(0)
    for _ in range(1000):
        seen[structure.shuffle(matrix, rng).tobytes()] += 1
    assert len(seen) == 5 and all(150 < count < 250 for count in seen.values())


@pytest.mark.parametrize("density_of_codes", [0.1, 0.7])
def test_the_likelihood_and_bic_are_the_plain_formulas_at_a_maximum(density_of_codes):
    matrix = (rng_of(0).random((400, 90)) < density_of_codes * rng_of(1).choice([0.5, 1.3], (400, 1))).astype(np.uint8)
    profiles, rows = distinct(matrix)
    fitted = lca.fit(profiles, np.bincount(rows), 2, 4, rng_of(0))
    joint = matrix @ np.log(fitted.probabilities) + (1 - matrix) @ np.log(1 - fitted.probabilities)
    joint += np.log(fitted.shares)
    assert fitted.log_likelihood == pytest.approx(logsumexp(joint, axis=1).sum())
    assert fitted.bic == pytest.approx((2 * 90 + 1) * np.log(400) - 2 * fitted.log_likelihood)
    weights = np.exp(joint - logsumexp(joint, axis=1, keepdims=True))
    assert matrix.T @ weights / weights.sum(axis=0) == pytest.approx(fitted.probabilities, abs=0.005)


def test_capping_tied_points_gives_the_clusters_of_hdbscan_on_everyone():
    from hdbscan import HDBSCAN

    rng = rng_of(0)
    points = np.vstack([rng.normal(centre, 0.4, (150, 2)) for centre in (0, 3, 6)])
    counts = rng.integers(1, 4, len(points))
    counts[[0, 200]] = 45  # over the least size, but too few for the library to cut the copies in two
    direct = HDBSCAN(30, 5, approx_min_span_tree=False).fit_predict(np.repeat(points, counts, axis=0))
    assert adjusted_rand_score(direct, np.repeat(density.cluster_points(points, counts, 30, 5), counts)) > 0.99


def test_the_result_does_not_depend_on_the_number_of_threads():
    matrix, options = planted(500)[0], Clustering(resamples=4, shuffles=3, training_steps=300)
    one, three = (find_subgroups(matrix, options, [7], threads) for threads in (1, 3))
    assert one.structure == three.structure and np.array_equal(one.latent, three.latent)
    for method in ("vae", "lca"):
        assert np.array_equal(one.partitions[method].labels, three.partitions[method].labels)
        assert one.partitions[method].tests == three.partitions[method].tests


@pytest.mark.parametrize("kinds", [2, 3, 8])
def test_a_disease_with_only_a_few_distinct_profiles(kinds):
    matrix = np.unpackbits(np.array([0, 224, 32, 64, 96, 128, 160, 192], np.uint8)[:kinds, None], axis=1, count=3)
    truth = rng_of(0).integers(0, kinds, 40)
    found = find_subgroups(matrix[truth], Clustering(resamples=3, shuffles=3, training_steps=100), [1])
    for partition in found.partitions.values():
        assert all(len(set(partition.labels[truth == kind])) <= 1 for kind in range(kinds))
