"""Subgroups from one refresh to the next, on data with no dates."""

import numpy as np
import pandas as pd
import pytest
from subgroup_samples import CODES, QUICK, planted, records

import comorbase
from comorbase.analyses.subgroups import checkpoints
from comorbase.udf.subgroup_model import assign
from support import write_study

SOURCE = '[source]\npath = "data"\ncalendar = "none"\n'
MEMBERS = "SELECT index_code, method, person_id, cluster FROM subgroups.members ORDER BY ALL"


def study(keys="", top=""):
    return f'{top}\n[subgroups]\nindex_codes = ["J45", "I48"]\n{QUICK}\n{keys}\n{SOURCE}'


def read(path, query=MEMBERS):
    with comorbase.connect(path, functions=False) as con:
        return con.execute(query).fetchall()


@pytest.fixture(scope="module")
def diagnoses():
    matrix = planted(500, classes=3)[0]
    second = records(matrix[:300], CODES, "I48")
    return pd.concat([records(matrix, CODES, "J45"), second.assign(person_id="q" + second.person_id)])


def test_an_interrupted_run_keeps_its_diseases_and_ends_like_one_on_many_cores(tmp_path, diagnoses, monkeypatch):
    fitted, fit_into = [], checkpoints.fit_into

    def fit_or_stop(folder, index_code, *rest):
        fitted.append(index_code)
        if len(fitted) == 2:
            raise KeyboardInterrupt
        return fit_into(folder, index_code, *rest)

    path = write_study(tmp_path / "stopped", study(top="threads = 1"), diagnoses=diagnoses)
    with monkeypatch.context() as patch:
        patch.setattr(checkpoints, "fit_into", fit_or_stop)
        with pytest.raises(KeyboardInterrupt):
            comorbase.refresh(path, quiet=True)
        comorbase.refresh(path, quiet=True)
    assert fitted == ["J45", "I48", "I48"]

    other = write_study(tmp_path / "many", study(top="threads = 4"), diagnoses=diagnoses.sample(frac=1, random_state=0))
    comorbase.refresh(other, quiet=True)
    assert len(read(path)) == 1600 and read(path) == read(other)
    assert read(path, "FROM subgroups.models ORDER BY ALL") == read(other, "FROM subgroups.models ORDER BY ALL")
    assert read(path, "SELECT count(*) FROM meta.steps WHERE step LIKE 'subgroups%' AND skipped LIKE '%no dates%'") == [
        (2,)
    ]

    write_study(tmp_path / "stopped", study("fdr = 0.05\nage_band_years = 5\nlab_tests = 3", "threads = 1"))
    ran = comorbase.refresh(path, quiet=True).ran
    assert "subgroups.contrast" in ran and "subgroups.fit" not in ran


def test_clusters_keep_their_numbers_when_their_sizes_change_places_and_no_number_is_given_twice(tmp_path):
    matrix, truth, _ = planted(1200, classes=3)
    diagnoses, text = records(matrix, CODES, "J45"), study('methods = ["lca"]')
    left_out = np.flatnonzero(truth == np.bincount(truth).argmax())[150:]
    early = diagnoses[~diagnoses.person_id.str[1:].astype(int).isin(left_out)]
    numbers = []
    for table in (early, diagnoses):
        path = write_study(tmp_path, text, diagnoses=table)
        comorbase.refresh(path, quiet=True)
        numbers.append({person: cluster for _, _, person, cluster in read(path)})
    assert np.mean([numbers[1][person] == cluster for person, cluster in numbers[0].items()]) > 0.95
    assert read(path, "SELECT arg_max(cluster, persons) FROM subgroups.summary") == [(2,)]
    [(model,)] = read(path, "SELECT model FROM subgroups.models")
    codes = diagnoses.groupby("person_id").code.agg(list)
    assert assign(model, codes.tolist()).tolist() == [numbers[1][person] for person in codes.index]

    comorbase.refresh(write_study(tmp_path, SOURCE), quiet=True)
    comorbase.refresh(write_study(tmp_path, text), quiet=True)
    assert read(path, "SELECT DISTINCT cluster FROM subgroups.members ORDER BY ALL") == [(3,), (4,), (5,)]
