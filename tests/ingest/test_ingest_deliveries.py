"""Several files for one table, and persons who opt out."""

import pytest
from ingesting import ingest, refusal, rows, rules, run

DIAGNOSES = "person_id,stay_id,code,date\n"
JANUARY = DIAGNOSES + "1,a,I21,2019-01-10\n1,a,E11,2019-01-10\n2,b,J44,2019-01-20\n"
MARCH = DIAGNOSES + "1,a,I20,2019-01-10\n3,c,C50,2019-03-05\n"
DRUGS = "person_id,date,atc\n1,2019-01-11,A10BA02\n1,2019-01-11,A10BA02\n"
CODES = "SELECT code FROM core.diagnoses"


def test_the_same_delivery_twice_doubles_nothing(tmp_path):
    files = {"diagnoses/1.csv": JANUARY, "diagnoses/1 copy.csv": JANUARY.replace(",", ";")}
    con = ingest(tmp_path, files=files | {"drugs/1.csv": DRUGS, "drugs/2.csv": DRUGS})
    assert rows(con, CODES) == [("E11",), ("I21",), ("J44",)]
    assert rows(con, "SELECT count(*) FROM core.drugs") == [(2,)]
    assert rules(con, "drugs") == {"copy of an earlier file": 2}


def test_a_later_delivery_replaces_by_stay(tmp_path):
    stays = "stay_id,person_id,start_date,kind\n"
    files = {
        "2019-1/diagnoses.csv": JANUARY,
        "2019-1/stays.csv": stays + "a,1,2019-01-10,old\nb,2,2019-01-20,old\n",
        "2019-1/drugs.csv": DRUGS,
        "2019-3/diagnoses.csv": MARCH,
        "2019-3/stays.csv": stays + "a,1,2019-01-10,new\nc,3,2019-03-05,new\n",
        "2019-3/drugs.csv": DRUGS + "1,2019-01-11,A10BA02\n3,2019-03-05,L02BA01\n",
    }
    paths = "".join(f'{table}.path = "*/{table}.csv"\n' for table in ("diagnoses", "stays", "drugs"))
    con = ingest(tmp_path, 'deliveries = "replace"\n' + paths, files)
    assert rows(con, CODES) == [("C50",), ("I20",), ("J44",)]
    assert rows(con, "SELECT stay_id, kind FROM core.stays") == [("a", "new"), ("b", "old"), ("c", "new")]
    assert rules(con, "diagnoses") == {"replaced by a later delivery": 2}
    assert rows(con, "SELECT atc, count(*) FROM core.drugs GROUP BY atc") == [("A10BA02", 3), ("L02BA01", 1)]


def redelivered(layout, persons=2):
    """March repeats every stay, but only the first with a diagnosis. April repeats that one, and has no diagnoses."""
    stays = ["stay_id,person_id,start_date\n", *(f"s{n},{n},2019-01-10\n" for n in range(persons))]
    tables = {
        ("stays", "01"): "".join(stays),
        ("icd10", "01"): "stay_id,code\n" + "".join(f"s{n},I21\n" for n in range(persons)),
        ("icd10", "02"): "stay_id,code\ns1,I22\ns1,E11\n",
        ("stays", "03"): "".join(stays),
        ("icd10", "03"): "stay_id,code\ns0,I20\n",
        ("stays", "04"): "".join(stays[:3]),
    }
    paths = f'stays.path = "{layout.format("stays", "*")}"\ndiagnoses.path = "{layout.format("icd10", "*")}"\n'
    return 'deliveries = "replace"\n' + paths, {layout.format(*key): text for key, text in tables.items()}


@pytest.mark.parametrize("layout", ["2019-{1}/{0}.csv", "{0}_2019{1}.csv", "{0}/{1}-2019.csv"])
def test_a_stay_that_comes_again_without_diagnoses_loses_them(tmp_path, layout):
    con = ingest(tmp_path, *redelivered(layout))
    assert rows(con, CODES) == [("I20",)]
    assert rules(con, "diagnoses") == {"replaced by a later delivery": 2, "its stay was delivered again without it": 2}
    notes = " ".join(note for (note,) in rows(con, "SELECT message FROM meta.notes"))
    assert "1 of the 2 stays" in notes and f"No diagnoses came with {layout.format('stays', '04')}" in notes


def test_a_stay_that_comes_once_keeps_the_diagnoses_that_came_before_it(tmp_path):
    files = {
        "stays/2019.csv": "stay_id,person_id,start_date\ns1,1,2019-03-01\n",
        "stays/2020.csv": "stay_id,person_id,start_date,end_date\ns2,2,2019-12-28,2020-01-04\n",
        "diagnoses/2019.csv": "stay_id,code\ns1,I20\ns2,I21\n",
        "diagnoses/2020.csv": "stay_id,code\n",
    }
    assert rows(ingest(tmp_path, 'deliveries = "replace"\n', files), CODES) == [("I20",), ("I21",)]


def test_a_delivery_that_would_empty_most_of_its_stays_is_questioned(tmp_path):
    source, files = redelivered("{1}/{0}.csv", persons=12)
    assert "11 of the 12 stays" in refusal(tmp_path, source, files)
    assert len(rows(ingest(tmp_path / "kept", source + "diagnoses.follow_stays = false", files), CODES)) == 13
    assert len(rows(ingest(tmp_path / "dropped", source + "diagnoses.follow_stays = true", files), CODES)) == 1


def test_a_snapshot_and_an_append_with_a_key(tmp_path):
    drugs = "rx,person_id,date,atc\n7,1,2019-01-11,A10BA02\n"
    files = {"diagnoses/9.csv": JANUARY, "diagnoses/10.csv": MARCH, "drugs/9.csv": drugs}
    files["drugs/10.csv"] = drugs.replace("A10BA02", "C03CA01") + "8,1,2019-01-11,A10BA02\n"
    con = ingest(tmp_path, 'deliveries = "snapshot"\ndrugs = { deliveries = "append", key = "rx" }', files)
    assert rows(con, CODES) == [("C50",), ("I20",)]
    assert rows(con, "SELECT atc FROM core.drugs") == [("A10BA02",), ("A10BA02",)]


def test_parts_may_split_one_stay_but_corrections_need_the_study_to_say_so(tmp_path):
    first = "person_id,stay_id,code,date\n1,a,I20,2019-01-05\n2,b,I20,2019-01-06\n"
    files = {"diagnoses/1.csv": first, "diagnoses/2.csv": first.replace("I20", "I21")}
    assert "diagnoses/2.csv have diagnoses of the same stays. Set deliveries" in refusal(tmp_path, files=files)
    files["diagnoses/2.csv"] = files["diagnoses/2.csv"].replace("1,a,", "1,c,")
    assert len(rows(ingest(tmp_path, files=files), CODES)) == 4
    files |= {"persons/1.csv": "person_id,sex\n1,F\n2,\n", "persons/2.csv": "person_id,sex\n1,M\n2,M\n"}
    assert "persons/2.csv give one person_id different values" in refusal(tmp_path, files=files)
    con = ingest(tmp_path, 'persons.deliveries = "replace"', files)
    assert rows(con, "SELECT sex FROM core.persons") == [("M",), ("M",)]


@pytest.mark.parametrize("shared", [1, 11])
def test_a_few_rows_in_two_parts_are_told_of_and_more_are_questioned(tmp_path, shared):
    lines = [f"{person},I10,2019-01-05\n" for person in range(200)]
    parts = lines[:100], lines[100 - shared :]
    files = {f"diagnoses/{n}.csv": "person_id,code,date\n" + "".join(part) for n, part in enumerate(parts)}
    if shared == 1:
        assert len(rows(ingest(tmp_path, files=files), "FROM meta.notes WHERE message LIKE '%kept twice%'")) == 1
    else:
        assert "repeat each other in 11.0%" in refusal(tmp_path, files=files)


def test_deliveries_that_overlap_need_the_study_to_say_how(tmp_path):
    later = JANUARY + "3,c,C50,2019-03-05\n"
    message = refusal(tmp_path, files={"diagnoses/1.csv": JANUARY, "diagnoses/2.csv": later})
    assert "diagnoses/1.csv and diagnoses/2.csv" in message and "Set deliveries" in message


def test_who_opts_out_is_nowhere(tmp_path):
    tables = {
        "persons": "person_id,town\nSECRET1,SECRETTOWN\nSECRET2,\n1,Ribe\n2,Ribe",
        "stays": "stay_id,person_id,start_date\nSECRETSTAY,SECRET1,2019-01-01\nSECRETBAD,SECRET2,soon\na,1,2019-01-01",
        "diagnoses": "stay_id,code\nSECRETSTAY,B20\nSECRETBAD,B20\na,I50\na,I50\na,I50\nI50,SECRETSTAY,x\nI50,SECRET1",
    }
    ingest(tmp_path, "max_rejects = 1", **tables).close()
    assert b"SECRET" in (tmp_path / "warehouse.duckdb").read_bytes()
    (tmp_path / "out.txt").write_text("SECRET1\nSECRET2\nstranger\n")
    study = tmp_path / "study.toml"
    study.write_text(study.read_text() + '\nopt_out = "out.txt"')
    con = run(study)
    assert rows(con, "SELECT person_id FROM core.persons") == [("1",), ("2",)]
    assert rows(con, "SELECT code FROM store.codes") == [("I50",)]
    assert rows(con, "SELECT source, rows FROM quality.rules WHERE rule = 'opted out'") == [
        ("diagnoses", 2),
        ("persons", 2),
        ("stays", 2),
    ]
    made = [path for path in tmp_path.rglob("*") if path.is_file() and path.suffix not in (".csv", ".txt")]
    assert [path.name for path in made if b"SECRET" in path.read_bytes()] == []


def test_an_opt_out_id_that_lost_its_zeros_is_refused(tmp_path):
    files = {"out.csv": "person_id\n7\n", "diagnoses.csv": "person_id,code\n007,I50\n"}
    assert "leading zeros" in refusal(tmp_path, 'opt_out = "data/out.csv"', files)
