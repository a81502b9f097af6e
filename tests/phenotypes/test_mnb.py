import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import f1_score
from sklearn.naive_bayes import MultinomialNB

from comorbase.udf import mnb
from comorbase.udf.crossing import crossed
from comorbase.udf.mnb_scores import CrossValidation

DECIBANS = 10 / np.log(10)


@pytest.fixture(scope="module")
def data():
    """More targets than one block holds, a feature that nobody has, and persons with no feature."""
    random = np.random.default_rng(0)
    features = (random.random((1500, 40)) < np.linspace(0, 0.12, 40)).astype(int)
    effects = random.normal(0, 3, (40, 140)) * (random.random((40, 140)) < 0.2)
    targets = (random.logistic(size=(1500, 140)) < features @ effects - np.linspace(-0.5, 3, 140)).astype(int)
    known = (random.random(targets.shape) < 0.2).astype(int)
    return features, targets, known, random.integers(5, size=1500)


@pytest.mark.parametrize("alpha", [1e-3, 1.0])
def test_coefficients_and_scores_equal_scikit_learn(data, alpha):
    features, targets, _, _ = data
    model = mnb.fit(sparse.csr_array(features), sparse.csr_array(targets), alpha)
    scores = model.score(sparse.csr_array(features))
    for target in range(0, 140, 7):
        peer = MultinomialNB(alpha=alpha).fit(features, targets[:, target])
        assert model.coefficients[:, target] == pytest.approx(DECIBANS * np.diff(peer.feature_log_prob_, axis=0)[0])
        assert scores[:, target] == pytest.approx(DECIBANS * np.diff(peer.predict_log_proba(features))[:, 0])


def test_persons_who_count_several_times_equal_repeated_rows(data):
    features, targets = (sparse.csr_array(part) for part in data[:2])
    drawn = np.random.default_rng(1).integers(1500, size=1500)
    counted, repeated = (
        mnb.fit(features, targets, times=np.bincount(drawn, minlength=1500)),
        mnb.fit(features[drawn], targets[drawn]),
    )
    assert np.array_equal(counted.coefficients, repeated.coefficients) and np.array_equal(counted.prior, repeated.prior)


def test_cross_validation_equals_scikit_learn_on_any_number_of_threads(data):
    features, targets, known, folds = data
    predicted = np.zeros_like(targets)
    for fold in range(5):
        train, test = features[folds != fold], features[folds == fold]
        for target, column in enumerate(targets[folds != fold].T):
            predicted[folds == fold, target] = MultinomialNB(alpha=0.3).fit(train, column).predict(test)
    new = 1 - known
    expected = [
        part.sum(axis=0) for mask in (1, new) for part in (targets * mask, predicted * mask, targets * predicted * mask)
    ]
    for threads in (1, 3):
        validation = CrossValidation(sparse.csr_array(targets), folds, sparse.csr_array(known), threads)
        confusion = validation.confusion(sparse.csc_array(features), 0.3)
        assert np.array_equal(confusion, expected)
    assert confusion.f1 == pytest.approx(f1_score(targets, predicted, average="weighted"))
    assert confusion.f1_new == pytest.approx(f1_score(targets * new, predicted * new, average="weighted"))


def test_counts_do_not_overflow_the_bytes_that_hold_the_matrices():
    ones = sparse.csr_array(np.ones((70_000, 1), dtype=np.int8))
    assert crossed(ones, ones).item() == 70_000


def test_training_scores_equal_the_fitted_model_where_a_count_passes_two_bytes():
    random = np.random.default_rng(2)
    features = random.random((80_000, 3)) < [0.98, 0.3, 0.1]
    targets = random.random((80_000, 2)) < np.where(features[:, 1:], [0.5, 0.9], [0.99, 0.2])
    features, folds = sparse.csr_array(features.astype(np.int8)), np.arange(80_000) % 2
    sparse_targets = sparse.csr_array(targets.astype(np.int8))
    predicted = mnb.fit(features, sparse_targets).score(features) > 0
    found = CrossValidation(sparse_targets, folds).confusion(features, 1.0, held_out=False)
    assert crossed(features, sparse_targets).max() > 2**16
    assert np.array_equal([found.predicted, found.true_positives], [predicted.sum(0), (predicted & targets).sum(0)])


def test_evidence_is_the_printed_ratio_and_no_cases_are_never_evidence_for_a_rare_target():
    ratio = (400 / 1000) / (900 / 9000)
    assert mnb.evidence(np.array([400]), 1300, np.array([1000]), 10_000) == pytest.approx(
        10 * np.log10(ratio), abs=0.01
    )
    assert mnb.evidence(np.array([0]), 30, np.array([200]), 500_000) < 0
