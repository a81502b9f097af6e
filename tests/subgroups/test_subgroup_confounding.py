"""Registries in which age, sex and hospital make differences that are no findings."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu, norm
from subgroup_samples import CODES, ids, noise, planted, records

from comorbase.errors import UserError
from support import build


def test_labs_that_follow_age_and_sex_alone_do_not_differ_and_a_planted_one_does(tmp_path):
    rng, (matrix, truth, _) = np.random.default_rng(0), planted(2000, classes=3)
    age, woman = rng.integers(40, 70, 2000) + 10 * (truth == 0), rng.random(2000) < np.where(truth == 1, 0.75, 0.4)
    values = {"egfr": -age / 10, "hb": -2.0 * woman, "crp": 0.6 * (truth == 2)}
    labs = pd.concat(
        pd.DataFrame({"person_id": ids(2000), "test": test, "value": (mean + rng.normal(20, 1, 2000)).round(1)})
        for test, mean in values.items()
    )
    con = build(
        tmp_path,
        '[subgroups]\nindex_codes = ["J45"]\nmethods = ["lca"]\nwashout_months = 0\n'
        '[source]\npath = "data"\ncalendar = "shifted"',
        persons=pd.DataFrame(
            {"person_id": ids(2000), "sex": np.where(woman, "F", "M"), "birth_year": 2009 - age}
        ).assign(death_date=np.where(np.arange(2000) < 100, "2010-06-01", "")),
        diagnoses=records(matrix, CODES, "J45").assign(date="2010-01-01"),
        labs=labs.assign(date="2010-01-01"),
    )
    ours = con.execute("FROM subgroups.labs").df()
    assert set(ours.test[ours.crude_p_value < 1e-10]) == {"egfr", "hb", "crp"}
    assert set(ours.test[ours.significant]) == {"crp"} and set(ours.adjusted_for) == {"age, sex"}

    cluster = con.execute("SELECT cluster FROM subgroups.members ORDER BY person_id").df().cluster
    for row in ours.itertuples():  # van Elteren's test, from SciPy's U in each stratum
        excess = variance = weight = 0
        for _, own in labs.value[labs.test == row.test].groupby([woman, age // 5]):
            inside, n = cluster[own.index] == row.cluster, len(own)
            if pairs := inside.sum() * (~inside).sum():
                ties = (own.value_counts() ** 3 - own.value_counts()).sum()
                excess += (mannwhitneyu(own[inside], own[~inside]).statistic - pairs / 2) / (n + 1)
                variance += pairs / 12 * (n + 1 - ties / (n * (n - 1))) / (n + 1) ** 2
                weight += pairs / (n + 1)
        expected = (0.5 + excess / weight, 2 * norm.sf(abs(excess) / variance**0.5))
        assert (row.effect_size, row.p_value) == pytest.approx(expected)

    [(reason,)] = con.execute("SELECT skipped FROM meta.steps WHERE step = 'subgroups.follow'").fetchall()
    assert "death_follow_up_days" in reason and not con.execute("FROM subgroups.hazards").fetchall()


@pytest.mark.parametrize(
    ("column", "key"), [("hospital", ""), ("sygehus", 'site = "sygehus"'), ("unit", 'site = "units"')]
)
def test_the_coding_habits_of_the_hospital_of_the_stay_are_no_subgroups(tmp_path, column, key):
    matrix, background = noise("hospitals' habits", 6000)
    tables = {
        "stays": pd.DataFrame({"person_id": ids(6000), "stay_id": ids(6000), column: background.site}),
        "diagnoses": records(matrix[:, :30], CODES, "J45").rename(columns={"person_id": "stay_id"}),
    }
    study = f'[subgroups]\nindex_codes = ["J45"]\n{key}\n[source]\npath = "data"\ncalendar = "none"\n'
    study += f'[source.stays]\npath = "stays.csv"\nkeep = ["{column}"]\n[source.diagnoses]\npath = "diagnoses.csv"'
    if column == "unit":
        with pytest.raises(UserError, match=r'a column "units"\. Did you mean "unit"'):
            build(tmp_path, study, **tables)
        return
    query = "SELECT supported, classes > 1, allowed_for FROM subgroups.structure"
    found = build(tmp_path, study, **tables).execute(query).fetchall()
    assert found == [(False, True, f"{column}, severity, number of codes")]
