"""The synthetic registry is consistent, repeatable, and holds what its truth says."""

import duckdb
import numpy as np
import pytest
import simple_icd_10 as icd

from comorbase.demo import registry, write_registry
from comorbase.demo.world import PLANTED, POPULATION, Choices
from comorbase.errors import UserError


def opened(folder):
    con = duckdb.connect()
    for file in folder.glob("*/*.parquet"):
        con.read_parquet(str(file)).create(file.stem)
    con.execute("CREATE TABLE dated AS SELECT d.*, end_date AS date FROM diagnoses d JOIN stays USING (stay_id)")
    return con


def one(con, query):
    [(value,)] = con.execute(query).fetchall()
    return value


@pytest.fixture(scope="module")
def con(tmp_path_factory):
    folder = tmp_path_factory.mktemp("registry")
    write_registry(folder, 60_000, seed=3)
    return opened(folder)


def test_codes_are_real_and_have_a_long_tail(con):
    codes = [code for (code,) in con.execute("SELECT DISTINCT code FROM diagnoses").fetchall()]
    assert all(icd.is_leaf(code) for code in codes)
    assert len({code[:3] for code in codes}) > 1000


def test_nine_million_persons_would_reach_the_size_of_the_austrian_registry(con):
    assert one(con, "SELECT count(*) FROM stays") * 150 >= 45_000_000
    assert one(con, "SELECT count(*) FROM diagnoses") * 150 >= 100_000_000


@pytest.mark.parametrize(
    "faults",
    [
        "FROM persons WHERE NOT (birth_date <= observed_from AND observed_from <= observed_to)",
        "FROM persons WHERE death_date <> observed_to",
        "FROM stays JOIN persons USING (person_id) WHERE start_date < observed_from OR end_date > observed_to",
        "FROM labs JOIN persons USING (person_id) WHERE date NOT BETWEEN observed_from AND observed_to",
        "FROM drugs JOIN persons USING (person_id) WHERE date NOT BETWEEN observed_from AND observed_to",
        "FROM stays QUALIFY start_date < lag(end_date) OVER (PARTITION BY person_id ORDER BY stay_id)",
        "SELECT stay_id FROM stays GROUP BY 1 HAVING count(*) > 1",
        "SELECT stay_id FROM diagnoses GROUP BY 1 HAVING count(*) FILTER (role = 'primary') <> 1",
        "SELECT stay_id, code FROM diagnoses GROUP BY ALL HAVING count(*) > 1",
        "FROM diagnoses ANTI JOIN stays USING (stay_id, person_id)",
        "FROM diagnoses JOIN persons USING (person_id) WHERE sex = 'M' AND code SIMILAR TO '(O|N[789]|C5[1-8]).*'",
        "FROM diagnoses JOIN persons USING (person_id) WHERE sex = 'F' AND regexp_full_match(code, '(N4|C6[0-3]).*')",
        "FROM dated JOIN persons USING (person_id) WHERE code LIKE 'P%' AND date - birth_date > 366",
    ],
)
def test_records_agree_with_each_other(con, faults):
    assert con.execute(f"{faults} LIMIT 3").fetchall() == []


def test_women_outlive_men(con):
    query = "SELECT sex, median(death_date - birth_date) / 365.25 FROM persons GROUP BY 1"
    age = dict(con.execute(query).fetchall())
    assert 72 < age["M"] < age["F"] < 86


@pytest.mark.parametrize("index_code", PLANTED["diseases"])
def test_classes_have_their_codes_labs_and_deaths(con, index_code):
    classes = PLANTED["diseases"][index_code]["classes"]
    con.execute(
        """CREATE OR REPLACE TABLE members AS FROM classes JOIN persons USING (person_id)
        WHERE index_code = ? AND onset BETWEEN greatest(observed_from, '2005-01-01') AND '2015-12-31'""",
        [index_code],
    )
    for name, planted in classes.items():
        for code, chance in planted["holds"].items():
            share = f"SELECT avg((person_id IN (SELECT person_id FROM dated WHERE code = '{code}'))::INT) FROM members"
            assert one(con, f"{share} WHERE class = '{name}'") > chance - 0.15
            assert one(con, f"{share} WHERE class <> '{name}'") < chance / 2
        for test, shift in planted.get("labs", {}).items():
            level = (
                f"SELECT avg(ln(value)) FROM members JOIN labs USING (person_id) WHERE test = '{test}' AND value > 0"
            )
            plain = [other for other in classes if test not in classes[other].get("labs", {})]
            found = one(con, f"{level} AND class = '{name}'") - one(con, f"{level} AND class IN {plain}")
            assert found / POPULATION["labs"][test]["spread"] / shift > 0.5

    died = "SELECT class, avg((death_date IS NOT NULL)::INT) AS share FROM members GROUP BY 1"
    assert one(con, f"SELECT arg_max(class, share) FROM ({died})") == max(classes, key=lambda c: classes[c]["hazard"])


def test_only_both_habits_together_raise_pneumonia(con):
    rates = dict(
        con.execute("""
            SELECT habits, sum(pneumonias) / sum(observed_to - observed_from) FROM (
                SELECT person_id, count(DISTINCT code) FILTER (code IN ('F10.2', 'F17.2')) AS habits,
                    count(*) FILTER (code = 'J18.9') AS pneumonias
                FROM diagnoses GROUP BY 1
            ) JOIN persons USING (person_id) WHERE birth_date < '1970-01-01' GROUP BY 1""").fetchall()
    )
    assert rates[2] > 20 * rates[0]
    assert rates[1] < 2 * rates[0]


@pytest.mark.parametrize("outcome", PLANTED["diabetes"]["outcomes"])
def test_true_risks_describe_the_recorded_diagnoses(con, outcome):
    pattern = "|".join(PLANTED["diabetes"]["outcomes"][outcome]["defined_by"])
    found = con.execute(f"""
        WITH events AS (FROM dated WHERE regexp_full_match(replace(code, '.', ''), '({pattern}).*'))
        SELECT risk, label, prior,
            EXISTS (FROM events e WHERE e.person_id = r.person_id AND e.date < observation_end) AS had,
            EXISTS (FROM events e WHERE e.person_id = r.person_id AND e.date >= observation_end + INTERVAL 24 MONTH
                AND e.date < observation_end + INTERVAL 27 MONTH) AS gets
        FROM risks r WHERE outcome = '{outcome}'""").fetchnumpy()
    assert (found["label"] == found["gets"]).all()
    assert (found["prior"] == found["had"]).all()
    for part in np.array_split(np.argsort(found["risk"]), 4):
        expected = found["risk"][part].sum()
        assert abs(found["gets"][part].sum() - expected) < 4.5 * expected**0.5


def test_the_seed_alone_fixes_the_data(tmp_path, monkeypatch):
    def diagnoses(name, seed, **options):
        write_registry(tmp_path / name, 26_000, seed, **options)
        return (tmp_path / name / "data" / "diagnoses.parquet").read_bytes()

    first = diagnoses("first", 1)
    monkeypatch.setattr(registry.os, "cpu_count", lambda: 1)
    assert diagnoses("one_thread_no_labs", 1, labs=False, drugs=False) == first
    assert not (tmp_path / "one_thread_no_labs" / "data" / "labs.parquet").exists()
    assert diagnoses("other_seed", 2, labs=False, drugs=False) != first


@pytest.mark.parametrize(
    ("enrich", "qualifying"),
    [
        (
            "phenotypes",
            """SELECT person_id FROM stays GROUP BY 1
            HAVING year(min(end_date)) BETWEEN 2003 AND 2005 AND bool_or(year(end_date) BETWEEN 2006 AND 2008)""",
        ),
        *[
            (
                code,
                f"SELECT person_id FROM dated WHERE code LIKE '{code}%' GROUP BY 1 HAVING year(min(date)) "
                "BETWEEN 2011 AND 2015",
            )
            for code in PLANTED["diseases"]
        ],
        (
            "E11",
            """SELECT person_id FROM drugs JOIN persons USING (person_id)
            WHERE atc LIKE 'A10B%' AND date < '2015-01-01' AND observed_to >= '2017-01-01'
            GROUP BY 1 HAVING count(*) >= 2""",
        ),
    ],
    ids=["phenotypes", *PLANTED["diseases"], "E11"],
)
def test_enrichment_makes_everyone_qualify(tmp_path, enrich, qualifying):
    write_registry(tmp_path, 1500, enrich=enrich)
    assert one(opened(tmp_path), f"SELECT count(*) FROM ({qualifying})") == 1500


@pytest.mark.parametrize("persons", [1, 2, 7])
def test_a_tiny_registry_is_written(tmp_path, persons):
    for seed in range(5):
        assert write_registry(tmp_path / str(seed), persons, seed)["persons"] == persons


def test_existing_data_and_impossible_requests_are_refused(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "persons.parquet").write_text("mine")
    with pytest.raises(UserError, match="already holds files"):
        write_registry(tmp_path, 10)
    assert (tmp_path / "data" / "persons.parquet").read_text() == "mine"
    with pytest.raises(UserError, match="1 to 50,000,000"):
        write_registry(tmp_path / "new", 10**9)
    with pytest.raises(UserError, match="Choose one of: phenotypes"):
        write_registry(tmp_path / "new", 10, enrich="C50")


def test_choices_follow_each_list_s_weights():
    choices = Choices(np.array([[1.0, 0, 3], [0, 2, 0]]))
    uniform = np.linspace(0, 1, 1000, endpoint=False) + 0.0005
    assert np.bincount(choices.draw(np.zeros(1000, int), uniform)).tolist() == [250, 0, 750]
    assert choices.draw(np.ones(2, int), np.array([0, 1 - 1e-16])).tolist() == [1, 1]
