"""The autoencoder, HDBSCAN, latent classes and the structure test, against planted truth and plain versions."""

import itertools
import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.special import logsumexp
from sklearn.metrics import adjusted_rand_score
from subgroup_samples import NOISES, noise, planted, purity

from comorbase.analyses.subgroups.settings import Clustering, Subgroups
from comorbase.udf import density, lca, nuisance, stability, structure, vae
from comorbase.udf.clustering import find_subgroups
from comorbase.udf.profiles import distinct

rng_of = np.random.default_rng


def test_the_written_out_gradient_is_the_numerical_one():
    rng = rng_of(0)
    flat, net = vae.layers(7, 5, 2)
    flat[:] = rng.normal(0, 0.4, len(flat))
    profiles, drawn = (rng.random((16, 7)) < 0.4).astype(np.uint8), rng.standard_normal((16, 2))
    exact = vae.Layers(*(weights.astype(float) for weights in net))
    for weights, slope in zip(exact, vae.gradient(net, profiles, drawn), strict=True):
        for place in np.ndindex(weights.shape):
            losses = []
            for move in (1e-6, -2e-6):
                weights[place] += move
                losses.append(vae.loss(exact, profiles, drawn))
            weights[place] += 1e-6
            assert slope[place] == pytest.approx((losses[0] - losses[1]) / 2e-6, abs=1e-4)


def test_the_default_schedule_is_within_three_percent_of_one_ten_times_as_long():
    matrix, _, _ = planted(4400)
    profiles, rows = distinct(matrix)
    drawn, steps = rng_of(0).standard_normal((len(rows), 2)), vae.default_steps(len(rows))
    short, long = (
        vae.loss(vae.fit(profiles, rows, vae.Schedule(n), rng_of(1)), matrix, drawn) for n in (steps, 10 * steps)
    )
    assert short < 1.03 * long


@pytest.fixture(scope="module")
def eight_classes():
    matrix, truth, ideal = planted(5000, classes=8, features=60)
    return truth, ideal, find_subgroups(matrix, Clustering(resamples=6, shuffles=3), [1])


def test_lca_comes_within_three_hundredths_of_the_best_possible_rand_index(eight_classes):
    truth, ideal, found = eight_classes
    classes = found.partitions["lca"]
    assert found.structure["supported"] and found.structure["classes"] == 8
    labels = classes.findings()
    assert adjusted_rand_score(truth, labels) > adjusted_rand_score(truth, ideal) - 0.03
    assert min(test["consensus"] for test in classes.tests) > 0.8


def test_vae_finds_whole_classes(eight_classes):
    truth, _, found = eight_classes
    clusters = found.partitions["vae"]
    assert adjusted_rand_score(truth, clusters.findings()) > 0.7 and clusters.labels.min() == 0
    assert np.all(np.diff(np.bincount(clusters.labels)) <= 0)


def test_the_published_settings_give_pure_crumbs_which_are_not_stable():
    matrix, truth, _ = planted(2000)
    keys = {"methods": ["vae"], "resamples": 4, "training_steps": 1000}
    clusters = find_subgroups(matrix, Subgroups(published=True, **keys), [1]).partitions["vae"]
    labels = clusters.findings()
    assert labels.max() >= 8 and 0 < (labels < 0).mean() < 0.6 and np.mean(purity(truth, labels)) > 0.9
    judged = find_subgroups(matrix, Subgroups(published=True, min_stability=0.6, **keys), [1]).partitions["vae"]
    assert np.array_equal(judged.labels, clusters.labels) and len(set(judged.findings())) < len(set(labels))


def test_two_blas_kernels_train_the_same_autoencoder_to_the_last_bit():
    program = """import hashlib, numpy as np
from comorbase.udf import profiles, vae
rng = np.random.default_rng(0)
net = vae.fit(*profiles.distinct(rng.random((500, 37)) < 0.2), vae.Schedule(300), rng)
print(hashlib.md5(net.inputs.tobytes()).hexdigest())"""
    environments = (os.environ | {"OPENBLAS_CORETYPE": kernel} for kernel in ("Nehalem", "Haswell"))
    assert len({subprocess.check_output([sys.executable, "-c", program], env=env) for env in environments}) == 1


QUICK = Clustering(methods=["lca"], resamples=2)


@pytest.mark.parametrize("kind", NOISES)
@pytest.mark.parametrize("persons", [400, 3000])
def test_noise_is_not_supported_and_nothing_is_spent_on_it(kind, persons):
    matrix, background = noise(kind, persons)
    found = find_subgroups(matrix, Clustering(), [1], background=background)
    assert not found.structure["supported"] and found.structure["shuffles"] <= 2 and not found.partitions
    assert persons < 3000 or (found.structure["classes"] == 1) == (kind == "independent codes")  # BIC alone is fooled


@pytest.mark.parametrize("kind", ["uneven coding", "one severity", "all together"])
@pytest.mark.parametrize("classes", [2, 4])
def test_classes_are_supported_amid_noise(kind, classes):
    matrix, background = noise(kind, 1500, classes=classes)
    assert find_subgroups(matrix, QUICK, [1], background=background).structure["supported"]


def test_the_nuisance_model_recovers_planted_loadings_and_is_logistic_regression_without_them():
    from statsmodels.api import Logit

    rng = rng_of(0)
    loadings, sex = np.append(np.zeros(4), rng.uniform(0.5, 2, 16)), rng.integers(0, 2, 8000)
    log_odds = np.outer(rng.normal(0, 1, 8000), loadings) + np.outer(sex, rng.normal(0, 1, 20)) - 1.5
    matrix = (rng.logistic(size=log_odds.shape) < log_odds).astype(np.uint8)
    model = nuisance.fit(matrix, nuisance.Background.unknown(8000)._replace(sex=sex), rng)
    assert model.loadings == pytest.approx(loadings, abs=0.2)
    design = np.column_stack([np.ones(8000), sex])
    direct = design @ Logit(matrix[:, 0], design).fit(disp=0).params
    assert (model.design @ model.effects)[:, 0] == pytest.approx(direct, abs=0.02)


def test_a_subsample_that_merges_clusters_keeps_their_consensus_but_not_their_jaccard_index():
    labels = np.repeat([0, 1, 2, 3], 4)
    resampled = np.array([0] * 8 + [1, 1, 2, -1] + [3, -2, -2, -2])
    expected = [[0.5, 0.5, 0.5, np.nan], [1, 1, 1 / 6, np.nan]]
    assert stability.recovery(labels, resampled) == pytest.approx(np.array(expected), nan_ok=True)


def test_resampling_stops_early_only_where_more_would_change_nothing():
    matrix, options = planted(600)[0], Clustering(methods=["lca"], resamples=40)
    early, full = (
        find_subgroups(matrix, options.model_copy(update={"stop_early": stop}), [1]).partitions["lca"]
        for stop in (True, False)
    )
    assert (early.tests[0]["resamples"], full.tests[0]["resamples"]) == (10, 40)
    assert np.array_equal(early.findings(), full.findings())
    assert not stability.settled(rng_of(0).normal(0.6, 0.1, (10, 2, 3)), 0.6, 100)


def test_trades_keep_both_margins_and_reach_every_matrix_as_often_as_its_odds_say():
    matrix = np.array([[1, 1, 0], [1, 0, 0], [0, 0, 1], [0, 0, 0]], np.uint8)
    every = (np.array(cells, np.uint8).reshape(4, 3) for cells in itertools.product((0, 1), repeat=12))
    seen = {m.tobytes(): 0 for m in every if all((m.sum(axis) == matrix.sum(axis)).all() for axis in (0, 1))}
    rng = rng_of(0)
    log_odds = rng.normal(0, 1, matrix.shape)
    for _ in range(1000):
        seen[structure.shuffle(matrix, log_odds, rng).tobytes()] += 1
    odds = np.exp([np.frombuffer(cells, np.uint8) @ log_odds.ravel() for cells in seen])
    assert len(seen) == 5 and list(seen.values()) == pytest.approx(1000 * odds / odds.sum(), abs=45)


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
    found = find_subgroups(matrix[truth], Clustering(resamples=3, training_steps=100, cluster_unsupported=True), [1])
    assert len(found.partitions) == 2
    for partition in found.partitions.values():
        assert all(len(set(partition.labels[truth == kind])) <= 1 for kind in range(kinds))
