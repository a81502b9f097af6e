"""The matched comparison, on a registry with planted phenotypes."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.hazard_regression import PHReg
from two_phenotypes import HAZARD_RATIO, STUDY, TARGET_END, TARGET_START, UNRELATED_IN, registry

from comorbase import UserError
from support import build

TABLES, FAMILY = registry()
FOLLOW_UP_END = pd.Timestamp("2014-01-01")
KEYS = """
index_codes = ["e66", "metabolic", "Z03", "Q90"]
follow_up_end = 2014-01-01
pair_categories = 0

[codes]
metabolic = ["E66", "E78"]
"""


@pytest.fixture(scope="module")
def con(tmp_path_factory):
    with build(tmp_path_factory.mktemp("comparison"), STUDY + KEYS, **TABLES) as con:
        yield con


def obesity(con, view):
    return con.execute(f"SELECT * FROM phenotypes.{view} WHERE index_code = 'E66'").df()


def notes(con):
    return " ".join(
        message for (message,) in con.execute("SELECT subject || ': ' || message FROM meta.notes").fetchall()
    )


@pytest.fixture(scope="module")
def matched(con):
    """The matched persons of E66, with their follow-up worked out from the input."""
    persons = obesity(con, "matches").set_index("person_id").join(TABLES["persons"].set_index("person_id"))
    persons["died"] = persons.death_date < FOLLOW_UP_END
    persons["end"] = persons.death_date.where(persons.died, FOLLOW_UP_END - pd.Timedelta(days=1))
    persons["days"] = (persons.end - TARGET_START).dt.days
    return persons


RULES = {
    "one person of the smaller phenotype, 3 of the larger and 10 controls": """
        SELECT set_id FROM m WHERE index_code = 'E66' GROUP BY set_id
        HAVING [countif(arm = 'smaller'), countif(arm = 'larger'), countif(arm = 'control')] <> [1, 3, 10]""",
    "nobody twice": "SELECT 1 FROM m GROUP BY index_code, person_id HAVING count(*) > 1",
    "same sex and region, and at most 2 years apart": """
        SELECT 1 FROM m a JOIN m b USING (index_code, set_id) WHERE a.arm = 'smaller' AND (
            a.sex IS DISTINCT FROM b.sex OR a.region IS DISTINCT FROM b.region
            OR greatest(a.birth_date, b.birth_date) > least(a.birth_date, b.birth_date) + INTERVAL 2 YEAR)""",
    "controls lack the code in the feature period, and the others have it": """
        SELECT 1 FROM m WHERE index_code = 'E66' AND (arm = 'control') = (person_id IN (
            SELECT person_id FROM core.diagnoses WHERE category = 'E66' AND date < '2006-01-01'))""",
    "an arm holds the members of its cluster": """
        SELECT 1 FROM m ANTI JOIN phenotypes.members USING (index_code, person_id, cluster) WHERE arm <> 'control'""",
    "the two phenotypes have the most persons": """
        SELECT 1 FROM m WHERE index_code = 'E66' AND cluster NOT IN (
            SELECT cluster FROM phenotypes.members WHERE index_code = 'E66' AND cluster > 0
            GROUP BY cluster ORDER BY count(*) DESC LIMIT 2)""",
}


@pytest.mark.parametrize("rule", RULES)
def test_matched_sets_obey_the_rule(con, rule):
    m = "WITH m AS (SELECT * FROM phenotypes.matches JOIN core.persons USING (person_id))"
    assert con.execute(f"{m} SELECT count(*) > 3000 FROM m WHERE index_code = 'E66'").fetchall() == [(True,)]
    assert con.execute(f"{m} {RULES[rule]}").fetchall() == []


def test_the_paper_s_method_takes_the_cluster_of_the_first_feature_with_the_code(tmp_path):
    literal = 'phenotypes_from = "network"\nlater_stay = true\nlink_weights = "similarity"\n'
    con = build(tmp_path, STUDY + literal + KEYS, **TABLES)
    expected = con.execute(
        """SELECT person_id, arg_min(cluster, feature_key) FROM phenotypes.person_features
           JOIN phenotypes.clusters USING (feature) WHERE regexp_matches(feature, 'E66|E78') GROUP BY 1 ORDER BY 1"""
    ).fetchall()
    query = "SELECT person_id, cluster FROM phenotypes.members WHERE index_code = 'metabolic' AND feature NOTNULL"
    assert con.execute(query + " ORDER BY 1").fetchall() == expected
    groups = obesity(con, "groups").query("cluster > 0")
    assert sorted(groups.dropna(subset="arm").features) == sorted(groups.features)[-2:]
    assert obesity(con, "contrasts").bias.isna().all()
    edges = con.execute("SELECT weight, similarity FROM phenotypes.edges").df()
    assert edges.weight.corr(edges.similarity) > 0.99 and edges.similarity.nunique() > 30


def test_everyone_with_the_code_is_counted(con, matched):
    diagnoses = TABLES["diagnoses"]
    assert obesity(con, "groups").persons.sum() == (diagnoses.code == "E66").sum()
    matching = obesity(con, "matching").set_index("arm")
    assert matching.matched.to_dict() == matched.arm.value_counts().to_dict()
    assert matching.persons["control"] == len(FAMILY) - (diagnoses.code == "E66").sum()
    assert f"E66: {matching.left_out['smaller']} of the {matching.persons['smaller']} persons" in notes(con)


def test_codes_that_cannot_be_compared_say_why(con):
    assert "Q90: No phenotypes. Nobody who is studied has it" in notes(con)
    assert "Z03: No phenotypes. Too few persons have it, or lack it" in notes(con)


def test_matching_balances_age_and_sex(con, matched):
    balance = (
        obesity(con, "balance").fillna({"level": ""}).set_index(["stage", "variable", "level", "arm"]).sort_index()
    )
    difference = balance.standardised_difference.abs()
    assert difference["before", "age"].max() > 0.4 and difference["before", "sex"].max() > 0.2
    assert difference["after", "age"].max() < 0.05 and difference["after", "sex"].max() == 0
    age = ((TARGET_START - matched.birth_date).dt.days / 365.25).groupby(matched.arm)
    assert balance["mean"]["after", "age", ""].to_dict() == pytest.approx(age.mean().to_dict(), abs=0.01)
    assert balance.sd["after", "age", ""].to_dict() == pytest.approx(age.std().to_dict(), abs=0.01)


def test_counts_equal_a_plain_reading_of_the_records(con, matched):
    block = dict(con.execute("SELECT category, block FROM codes.categories").fetchall())
    diagnoses = TABLES["diagnoses"]
    first = diagnoses.groupby(["person_id", diagnoses.code.map(block)]).date.min().unstack().reindex(matched.index)
    expected = {}

    def count(measure, outcome, at_risk, case, days=None):
        if (at_risk & case).any():
            for arm in ("smaller", "larger", "control"):
                rows = at_risk & (matched.arm == arm)
                years = None if days is None else round(days[rows].sum() / 365.25, 6)
                expected[measure, outcome, arm] = (rows.sum(), (rows & case).sum(), years)

    everyone = matched.days >= 0
    count("mortality", "death", everyone, matched.died, matched.days)
    for outcome, day in first.items():
        count("prevalence", outcome, everyone, day < TARGET_START)
        count("incidence", outcome, ~(day < TARGET_START), day < TARGET_END)
        until = (day.where(day <= matched.end, matched.end) - TARGET_START).dt.days
        count("later_incidence", outcome, ~(day < TARGET_START), day <= matched.end, until)
    rows = con.execute(
        """SELECT measure, outcome, arm, persons, cases, round(person_years, 6) FROM phenotypes.comparison
           WHERE index_code = 'E66'"""
    ).fetchall()
    assert {row[:3]: row[3:] for row in rows} == expected


def test_planted_differences_show(con, matched):
    planted = FAMILY[matched.index].groupby(matched.arm).agg(lambda family: family.mode()[0])
    assert (planted["smaller"], planted["larger"]) == ("joints", "metabolic")
    found = obesity(con, "contrasts").query("arm == 'smaller' and versus == 'larger'").set_index(["measure", "outcome"])
    for measure in ("incidence", "later_incidence"):
        heart, joints = found.loc[measure, "I30-I52"], found.loc[measure, "T80-T88"]
        assert heart.upper < 1 < joints.lower
        assert max(heart.q_value, joints.q_value) < 0.05
    death = found.loc["mortality", "death"]
    # The clusters are not pure: a person with obesity and nothing else may be of either family.
    hazard = (FAMILY[matched.index] == "metabolic").map({True: HAZARD_RATIO, False: 1}).groupby(matched.arm).mean()
    assert death.lower < hazard["smaller"] / hazard["larger"] < death.upper < 1
    assert found.descriptive.groupby("measure").all().to_dict() == {
        "incidence": False,
        "later_incidence": False,
        "mortality": False,
        "prevalence": True,
    }


def test_mortality_runs_from_the_start_of_the_target_period(con, matched):
    rows = matched[matched.arm != "larger"]
    exposed = (rows[["arm"]] == "smaller").to_numpy(float)
    cox = PHReg(rows.days.to_numpy() + 1, exposed, rows.died.to_numpy(int), strata=rows.set_id.to_numpy(), ties="efron")
    found = obesity(con, "contrasts").query("measure == 'mortality' and arm == 'smaller' and versus == 'control'")
    assert found.ratio.item() == pytest.approx(np.exp(cox.fit().params[0]), rel=1e-5)
    curve = obesity(con, "survival").query("arm == 'control' and days <= 1000").sort_values("days")
    controls = matched[matched.arm == "control"]
    assert curve.survival.iloc[-1] == pytest.approx((controls.days > 1000).mean())


@pytest.mark.parametrize("measure", UNRELATED_IN)
def test_unrelated_outcomes_keep_the_error_rate(con, measure):
    query = """SELECT p_value, q_value FROM phenotypes.contrasts WHERE index_code = 'E66' AND measure = ? AND outcome IN
               (SELECT block FROM codes.categories GROUP BY 1 HAVING list_has_all(?, list(category)))"""
    tests = con.execute(query, [measure, UNRELATED_IN[measure]]).df()
    assert len(tests) > 140
    assert (tests.p_value < 0.05).mean() < 0.09  # 5% and two standard errors
    assert 0.4 < tests.p_value.mean() < 0.6


def test_results_do_not_depend_on_row_order_or_threads(con, tmp_path):
    shuffled = {name: table.sample(frac=1, random_state=1) for name, table in TABLES.items()}
    with build(tmp_path, "threads = 1\n" + STUDY + KEYS, **shuffled) as again:
        for view in ("members", "splits", "synergies", "matches", "balance", "comparison", "contrasts", "survival"):
            query = f"FROM phenotypes.{view} ORDER BY ALL"
            pd.testing.assert_frame_equal(again.execute(query).df(), con.execute(query).df(), check_exact=True)


def test_without_dates_the_timed_measures_are_left_out_and_ratios_fit_the_sizes(tmp_path):
    diagnoses = TABLES["diagnoses"].assign(stay_id=lambda rows: rows.person_id + rows.date.astype(str))
    stays = diagnoses[["stay_id", "person_id", "date"]].drop_duplicates()
    stays["sequence"] = stays.groupby("person_id").date.rank().astype(int)
    tables = {"diagnoses": diagnoses[["stay_id", "code"]], "stays": stays.drop(columns="date")}
    study = '[source]\npath = "data"\ncalendar = "order"\n[phenotypes]\n' + STUDY[STUDY.index("max_order") :]
    with build(tmp_path, study + "match_ratio = 20\npair_categories = 0\n", **tables) as con:
        matching = obesity(con, "matching").set_index("arm")
        assert matching.per_set["larger"] == matching.persons["larger"] // matching.persons["smaller"]
        assert f"E66: Each set has {matching.per_set['larger']} of the larger phenotype, not 20" in notes(con)
        assert set(obesity(con, "comparison").measure) == {"prevalence", "incidence"}
        assert "Mortality and later incidence are left out" in notes(con)
        assert "The data give no age" in notes(con)
    with pytest.raises(UserError, match="follow_up_end is a calendar date"):
        build(tmp_path, study + "follow_up_end = 2014-01-01\n", **tables)
