"""The study that init writes runs, and its questions can be answered by removing a #."""

import tomllib
from datetime import date

import duckdb
import pytest
from answering import answer, refreshed

import comorbase
from comorbase.demo import write_registry
from comorbase.errors import UserError
from comorbase.init import init_study
from support import command, write_table


def test_files_in_different_encodings_and_with_german_marks(tmp_path):
    files = {
        "patients.csv": ("person_id;sex;region\n1;F;Kärnten\n2;M;Łódź\n", "utf-8"),
        "dx_2018.csv": ("person_id;date;code;Ärztin\n1;2018-01-13;I50.13 G;Süß\n", "utf-8-sig"),
        "dx_2019.csv": ("person_id;date;code;Ärztin\n2;2019-01-13;J45.0 G;Süß\n2;2019-01-13;C78.0 V;\n", "cp1252"),
        "labs.txt": ("person_id\tdate\ttest\tvalue\tunit\n1\t2019-01-13\tcrea\t80\tµmol/L\n", "utf-16"),
    }
    (tmp_path / "data").mkdir()
    for name, (text, encoding) in files.items():
        (tmp_path / "data" / name).write_bytes(text.encode(encoding))
    study = tmp_path / "study.toml"
    with pytest.raises(UserError, match=r"Which encoding.*not UTF-8: dx_2019\.csv, labs\.txt\. Run init again"):
        init_study(tmp_path / "data", study, {})
    asked = init_study(tmp_path / "data", tmp_path / "first.toml", {}, check=False, encoding=["utf-8"]).questions
    assert "--encoding dx_2019.csv=cp1252" in asked[0].text
    done = command("init", "data", "--encoding", "dx_2019.csv=cp1252", "--encoding", "labs.txt=utf-16", cwd=tmp_path)
    assert done.returncode == 0 and "German outpatient" in done.stdout, done.stderr
    answer(study, 'certainty = "G"')
    with refreshed(study, "ingest") as con:
        query = "SELECT region, code FROM core.persons JOIN core.diagnoses USING (person_id) ORDER BY 1"
        assert con.execute(query).fetchall() == [("Kärnten", "I5013"), ("Łódź", "J450")]
        assert con.execute("SELECT unit FROM core.labs").fetchall() == [("µmol/L",)]


def test_a_hospital_export(tmp_path):
    tables = {
        "Patienten.csv": "Pat_Nr;Geschlecht;Geburtsdatum\n007;1;02.03.1950\n7;2;04.05.1960",
        "admissions_2018.csv": "Fall_Nr;Pat_Nr;Aufnahmedatum;Entlassungsdatum\na;007;01.02.2018;03.02.2018",
        "admissions_2019.csv": "Fall_Nr;Pat_Nr;Aufnahmedatum;Entlassungsdatum\nb;7;05.06.2019;07.06.2019",
        "codes.csv": "Fall_Nr;ICD;Diagnosis Type\na;I50.9;1\na;E11.9;2\nb;J45.0;1",
        "rx.csv": "Pat_Nr;ATC;Purchase Date\n7;R03AK07;08.06.2019",
    }
    for name, table in tables.items():
        write_table(tmp_path / "my data" / name, table)
    done = command("init", "my data", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "(needs an answer): How are the dates written?" in done.stdout
    assert "Which days does the registry cover?" in done.stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == ["my data", "study.toml"]

    study = tmp_path / "study.toml"
    with pytest.raises(comorbase.UserError, match=r"QUESTION 1 in \[source\] is open"):
        comorbase.refresh(study, quiet=True)
    answer(study, 'date_format = "day-first"', "data_start", "data_end", 'values.sex.1 = "M"', 'values.sex.2 = "F"')
    answer(study, "values.role.1", "values.role.2")
    con = refreshed(study)
    assert con.execute("SELECT person_id, sex, observed_from, observed_to FROM core.persons ORDER BY 1").fetchall() == [
        ("007", "M", date(2018, 2, 1), date(2019, 6, 30)),
        ("7", "F", date(2018, 2, 1), date(2019, 6, 30)),
    ]
    assert con.execute("SELECT person_id, code, role, date FROM core.diagnoses ORDER BY code").fetchall() == [
        ("007", "E119", "secondary", date(2018, 2, 3)),
        ("007", "I509", "primary", date(2018, 2, 3)),
        ("7", "J450", "primary", date(2019, 6, 7)),
    ]
    assert con.execute("SELECT atc FROM core.drugs").fetchall() == [("R03AK07",)]
    assert con.execute("SELECT person_id, score FROM indices.charlson").fetchall() == [("007", 2)]


def test_unexplained_values_stay_unknown_and_retractions_can_be_dropped(tmp_path):
    write_table(tmp_path / "d.csv", "patient,sex,code,role,retracted\na,1,I50,1,0\nb,2,J45,2,1")
    study = init_study(tmp_path / "d.csv", tmp_path / "study.toml", {}, check=False).study
    answer(study, "query")
    con = refreshed(study, "ingest")
    query = "SELECT code, role, sex FROM core.diagnoses JOIN core.persons USING (person_id)"
    assert con.execute(query).fetchall() == [("I50", None, None)]


@pytest.mark.parametrize("sex", ["sex", "ward"], ids=["with persons", "without persons"])
def test_snapshots_and_a_file_of_deaths(tmp_path, sex):
    first = f"pid,{sex},code,date\n1,F,I50,2019-01-01"
    write_table(tmp_path / "data/dx_2019-01.csv", first)
    write_table(tmp_path / "data/dx_2019-02.csv", first + "\n2,M,J45,2019-02-01")
    write_table(tmp_path / "data/deaths.csv", "pid,date,icd\n1,2019-03-01,I21")
    study = init_study(tmp_path / "data", tmp_path / "study.toml", {}).study
    answer(study, 'deliveries = "snapshot"')
    query = "SELECT code, death_date FROM core.diagnoses JOIN core.persons USING (person_id) ORDER BY 1"
    assert refreshed(study, "ingest").execute(query).fetchall() == [("I50", date(2019, 3, 1)), ("J45", None)]


def test_a_fault_in_the_files_is_reported_with_the_draft_kept(tmp_path):
    write_table(tmp_path / "d.csv", "patient,code\n" + "a,I50\nb,J45\nc,4280\nd,25000\n" * 5)
    result = init_study(tmp_path / "d.csv", tmp_path / "study.toml", {"system": "icd10"})
    assert "mixes systems" in result.problem
    assert 'columns.code = "code"' in result.study.read_text()


def test_the_synthetic_registry_gets_every_table_and_analysis(tmp_path):
    rows = write_registry(tmp_path, 1500, enrich="E11")
    result = init_study(tmp_path / "data", tmp_path / "study.toml", {})
    assert result.questions == []
    assert [f"  {table}: {count:,} kept" in result.findings for table, count in rows.items()] == [True] * 6
    study = tomllib.loads(result.study.read_text())
    assert study["phenotypes"]["target_end"] == date(2021, 1, 1)
    assert study["subgroups"]["index_codes"] == ["E11"]
    assert study["risk"]["start"] == date(2016, 1, 1)


def test_the_mimic_demo_needs_no_editing(tmp_path, shared):
    result = init_study(shared / "mimic_iv_demo", tmp_path / "study.toml", {})
    assert (result.questions, result.problem) == ([], None)
    con = refreshed(result.study)
    assert con.execute("SELECT count(*) FROM core.diagnoses").fetchall() == [(4506,)]
    assert con.execute("SELECT count(*) FROM cohorts.members").fetchall() == [(24,)]


@pytest.mark.parametrize(
    ("folder", "preset"),
    [("mimic_iv_demo_meds", "meds"), ("mimic_iv_demo_omop", "omop"), ("eunomia_synthea27nj", "omop")],
)
def test_presets_are_recognised(tmp_path, shared, folder, preset):
    study = init_study(shared / folder, tmp_path / "study.toml", {}, check=False).study
    assert tomllib.loads(study.read_text())["source"]["preset"] == preset


def test_dates_in_the_future_are_taken_as_shifted(tmp_path):
    write_table(tmp_path / "d.csv", "patient,code,date\na,I50,2150-01-01\nb,J45,2180-01-01")
    study = init_study(tmp_path / "d.csv", tmp_path / "study.toml", {}).study
    assert tomllib.loads(study.read_text())["source"]["calendar"] == "shifted"


def test_the_discharge_survey(tmp_path, shared):
    result = init_study(shared / "nhds2010", tmp_path / "study.toml", {}, check=False)
    assert len(result.questions) == 2  # whether dx01 is primary and id a person
    answer(result.study, "primary")
    con = refreshed(result.study, "ingest")
    assert con.execute("SELECT count(*), count(*) FILTER (role = 'primary') FROM core.diagnoses").fetchall() == [
        (1_105_849, 151_551)
    ]
    assert con.execute("SELECT count(*), count(*) FILTER (died) FROM core.persons").fetchall() == [(151_551, 2784)]
    infants = duckdb.execute(
        "SELECT count(*) FROM read_csv(?, all_varchar = true) WHERE age_unit <> 'years' OR age = '0'",
        [str(shared / "nhds2010" / "nhds2010.csv.gz")],
    ).fetchall()
    assert con.execute("SELECT count(*) FROM core.persons WHERE age = 0").fetchall() == infants
