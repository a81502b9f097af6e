"""The whole analysis on a small registry with four families of disease, against plain Python and scikit-learn."""

import hashlib

import numpy as np
import pandas as pd
import pytest
from phenotype_data import ONLY_PHENOTYPES, ORDERED, literal_loop, notes, rows, two_stays
from sklearn.metrics import adjusted_rand_score, f1_score, precision_recall_fscore_support
from sklearn.naive_bayes import MultinomialNB

from comorbase.analyses.phenotypes import search
from comorbase.errors import UserError
from support import build

FAMILIES = {"I": [10, 11, 20, 21, 25], "F": [31, 32, 33, 41, 43], "M": [15, 16, 17, 19, 54], "J": [30, 32, 33, 44, 45]}
ITEMS = [f"{letter}{number}{role}" for letter, numbers in FAMILIES.items() for number in numbers for role in "ps"]
ITEMS.append("E66s")
KEYS = "max_order = 3\nmodel_order = 2\ntrials = 4\nmin_idp_range = [0.002, 0.01]\n"
KEYS += "stability_seeds = 2\nstability_resamples = 2\n"
STUDY = ONLY_PHENOTYPES + KEYS + ORDERED


def simulate(sizes, seed=0):
    """Each person has one family's diseases. Obesity goes with the first family and with the third."""
    random = np.random.default_rng(seed)
    family = np.repeat(np.arange(4), sizes)
    chances = np.column_stack([np.where(family[:, None] == np.arange(40) // 10, 0.22, 0.004), (family % 2 == 0) * 0.6])
    return random.random(chances.shape) < chances, random.random(chances.shape) < chances / 2


FIRST, LATER = simulate([1000] * 4)
TABLES = two_stays(FIRST, LATER, ITEMS)


@pytest.fixture(scope="module")
def con(tmp_path_factory):
    return build(tmp_path_factory.mktemp("network"), STUDY, **TABLES)


@pytest.fixture(scope="module")
def matrices(con):
    assigned = con.execute("SELECT person_id::INT AS person, feature FROM phenotypes.person_features").df()
    features = pd.crosstab(assigned.person, assigned.feature).reindex(range(len(FIRST)), fill_value=0)
    return features, pd.DataFrame((FIRST | LATER).astype(int), columns=ITEMS)


def test_the_best_trial_of_each_order_is_its_score(con):
    best = "SELECT model_order, arg_max(alpha, f1), max(f1), count(*) FROM phenotypes.trials GROUP BY 1 ORDER BY 1"
    assert rows(con, best) == rows(con, "SELECT model_order, alpha, f1, 4 FROM phenotypes.scores ORDER BY 1")
    assert rows(con, "SELECT model_order FROM phenotypes.scores WHERE selected") == [(2,)]
    assert "that floor is lowered to 5, which gives 41 targets" in notes(con)


def test_the_stored_assignment_equals_the_literal_loop(con, matrices):
    [(threshold,)] = rows(con, "SELECT min_idp FROM phenotypes.scores WHERE selected")
    sets = rows(con, "SELECT -size, -min_idp, -support, itemset FROM phenotypes.itemsets WHERE size <= 2")
    candidates = [tuple(name.split()) for size, idp, _, name in sorted(sets) if size == -1 or -idp >= threshold]
    expected = literal_loop([[ITEMS[i] for i in np.flatnonzero(row)] for row in FIRST], candidates, 30)
    assert len(expected) < len(candidates)
    assert {tuple(name.split()): np.flatnonzero(column).tolist() for name, column in matrices[0].items()} == expected


def test_the_stored_coefficients_equal_scikit_learn(con, matrices):
    features, targets = matrices
    [(alpha,)] = rows(con, "SELECT alpha FROM phenotypes.scores WHERE selected")
    stored = con.execute("FROM phenotypes.coefficients").df()
    assert len(stored) == features.shape[1] * len(ITEMS)
    for target, found in stored.groupby("target"):
        found, case = found.set_index("feature").loc[features.columns], targets[target] == 1
        peer = MultinomialNB(alpha=alpha).fit(features.to_numpy(), case)
        assert np.allclose(found.decibans, np.diff(peer.feature_log_prob_, axis=0)[0] * 10 / np.log(10), atol=1e-9)
        assert np.allclose(found.prior_decibans, np.diff(peer.class_log_prior_) * 10 / np.log(10))
        ratio = features[case].mean() / features[~case].mean()
        solid = (found.persons >= 20) & (found.feature_persons - found.persons >= 20)
        assert np.allclose(found.evidence_decibans[solid], 10 * np.log10(ratio[solid]), atol=0.25)
    labels = pd.cut(stored.evidence_decibans, [-99, 5, 10, 15, 20, 99], labels=False)
    names = np.array(["none", "substantial", "strong", "very strong", "decisive"])[labels]
    assert stored.evidence.tolist() == np.where((stored.persons < 5) & (labels > 0), "too few persons", names).tolist()


def test_scores_equal_scikit_learn_on_the_stored_folds(con, matrices):
    features, targets = (frame.to_numpy() for frame in matrices)
    folds = np.array(
        [int(hashlib.md5(f"1:phenotypes:{p}".encode()).hexdigest()[:3], 16) % 5 for p in range(len(FIRST))]
    )
    assert rows(con, "SELECT fold FROM phenotypes.cohort ORDER BY person_id::INT") == [(fold,) for fold in folds]
    total = con.execute("FROM phenotypes.scores WHERE selected").df().iloc[0]
    predicted = np.zeros_like(targets)
    for fold in range(5):
        for target, column in enumerate(targets[folds != fold].T):
            peer = MultinomialNB(alpha=total.alpha).fit(features[folds != fold], column)
            predicted[folds == fold, target] = peer.predict(features[folds == fold])

    by_target = con.execute("FROM phenotypes.target_scores WHERE model_order = 2").df().set_index("target").loc[ITEMS]
    expected = precision_recall_fscore_support(targets, predicted)
    assert np.allclose(by_target[["precision", "recall", "f1", "persons"]].T, expected)
    expected = precision_recall_fscore_support(targets, predicted, average="weighted")[:3]
    assert total[["precision", "recall", "f1"]].tolist() == pytest.approx(expected)
    new = np.column_stack([~FIRST[:, [other[:3] == item[:3] for other in ITEMS]].any(axis=1) for item in ITEMS])
    assert total.f1_new == pytest.approx(f1_score(targets * new, predicted * new, average="weighted"))
    trained = np.column_stack([MultinomialNB(alpha=total.alpha).fit(features, y).predict(features) for y in targets.T])
    assert total.f1_train == pytest.approx(f1_score(targets, trained, average="weighted"))
    assert total.f1_carry_forward == pytest.approx(f1_score(targets, FIRST, average="weighted"))
    assert rows(
        con, "SELECT targets, f1 FROM phenotypes.chapter_scores WHERE model_order = 2 AND chapter LIKE 'I00%'"
    ) == [(10, pytest.approx(f1_score(targets[:, :10], predicted[:, :10], average="weighted")))]


def test_clusters_are_the_families_and_obesity_falls_in_two(con):
    nodes = [
        (set(feature.replace("E66s", "").strip()[:1]), cluster)
        for feature, cluster in rows(con, "SELECT feature, cluster FROM phenotypes.nodes")
    ]
    families, clusters = zip(*((min(family), cluster) for family, cluster in nodes if family), strict=True)
    assert adjusted_rand_score(families, clusters) > 0.9
    labels = rows(con, "SELECT label FROM phenotypes.code_clusters WHERE category = 'E66' AND rank <= 2")
    assert {label[:6] for (label,) in labels} == {"E66, I", "E66, M"}
    assert rows(con, "SELECT name LIKE 'Obesity; %' FROM phenotypes.cluster_summary WHERE label LIKE 'E66, I%'") == [
        (True,)
    ]


def test_a_feature_predicts_only_what_is_new(con, matrices):
    held = pd.DataFrame(FIRST, columns=ITEMS).T.groupby(lambda item: item[:3]).any().T
    new = pd.DataFrame(LATER, columns=ITEMS).T.groupby(lambda item: item[:3]).any().T & ~held
    found = rows(con, "SELECT feature, category, at_risk, persons FROM phenotypes.predictions")
    assert len(found) > 100
    for feature, category, at_risk, persons in found[::10]:
        has = matrices[0][feature].to_numpy() > 0
        assert (at_risk, persons) == ((has & ~held[category]).sum(), (has & new[category]).sum())


def test_planted_clusters_are_stable(con):
    query = "SELECT kind, count(*), min(adjusted_rand) > 0.8 FROM phenotypes.stability GROUP BY 1 ORDER BY 1"
    assert rows(con, query) == [("resample", 2, True), ("seed", 2, True)]
    assert rows(con, "SELECT bool_and(stable) FROM phenotypes.cluster_summary WHERE features > 10") == [(True,)]


def test_nodes_and_edges_agree(con):
    ends = "SELECT unnest([feature_a, feature_b]) AS feature FROM phenotypes.edges WHERE p_value < 0.05 AND weight > 0"
    degrees = rows(con, "SELECT feature, degree FROM phenotypes.clusters WHERE cluster <> -1 ORDER BY 1")
    assert rows(con, f"SELECT feature, count(*) FROM ({ends}) GROUP BY 1 ORDER BY 1") == degrees


def test_an_interrupted_search_on_shuffled_rows_and_one_thread_gives_the_same_tables(con, tmp_path, monkeypatch):
    shuffled = {name: table.sample(frac=1, random_state=1) for name, table in TABLES.items()}
    run_trial, started = search.Search._trial, []

    def interrupted_once(self, order, number, **values):
        started.append((order, number))
        if len(started) == 7:
            raise KeyboardInterrupt
        return run_trial(self, order, number, **values)

    monkeypatch.setattr(search.Search, "_trial", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        build(tmp_path, "threads = 1\n" + STUDY, **shuffled)
    again = build(tmp_path, "threads = 1\n" + STUDY)
    assert len(started) == 3 * 4 + 1
    views = "itemsets trials scores chapter_scores person_features coefficients predictions lifts synergies"
    for view in [*views.split(), "edges", "nodes", "stability", "cluster_summary"]:
        query = f"FROM phenotypes.{view} ORDER BY ALL"
        assert rows(again, query) == rows(con, query), view


def test_clusters_keep_their_numbers_when_their_sizes_change(tmp_path):
    """The last family grows from the fourth largest cluster to the largest. The second one's two clusters merge."""
    query = "SELECT DISTINCT cluster FROM phenotypes.code_clusters WHERE category = '{}' AND rank = 1"
    study = ONLY_PHENOTYPES + "max_order = 2\nmodel_order = 2\nalpha_range = [1, 1]\nmin_idp_range = [0.001, 0.001]\n"
    study += "stability_seeds = 0\nstability_resamples = 0\n" + ORDERED
    numbers, largest = [], []
    for sizes in ([800, 1500, 800, 600], [800, 600, 800, 1500]):
        with build(tmp_path, study, **two_stays(*simulate(sizes), ITEMS)) as con:
            numbers.append([rows(con, query.format(code)) for code in ("I10", "M17", "J45")])
            largest.append(rows(con, "SELECT arg_max(cluster, features) FROM phenotypes.cluster_summary"))
    assert largest[0] != largest[1]
    assert numbers[0] == numbers[1]


def test_too_many_features_are_refused_before_any_trial(tmp_path, monkeypatch):
    monkeypatch.delattr(search.Search, "_trial")
    with pytest.raises(UserError, match=r"more than max_features = 50\. Raise min_support"):
        build(tmp_path, ONLY_PHENOTYPES + "max_features = 50\n" + ORDERED, **TABLES)


@pytest.mark.parametrize(
    ("items", "persons", "why"),
    [(2, 400, "2 diagnoses have at least 5 persons in each"), (3, 400, "the model has 3 features")],
)
def test_too_little_data_for_a_network_is_explained(tmp_path, items, persons, why):
    tables = two_stays(FIRST[:persons, :items], LATER[:persons, :items], ITEMS[:items])
    con = build(tmp_path, ONLY_PHENOTYPES + "trials = 1\nmax_order = 1\n" + ORDERED, **tables)
    assert "too little data for a network" in notes(con)
    assert why in notes(con)
    assert rows(con, "FROM phenotypes.clusters") == []
