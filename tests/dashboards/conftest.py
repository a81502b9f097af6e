from functools import cache

import pandas as pd
import pytest
from browsing import CHROMIUM, chromium

import comorbase
from support import write_study

COHORT = '[cohorts.hf]\nentry = { diagnosis = "I50" }\noutcomes.death = true\n'
UNDATED = '[subgroups]\nindex_codes = ["I50"]\n'


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on the PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def thin(tmp_path_factory):
    """A study of twelve persons, by its kind: small, with every analysis and a grouping; undated; or any other."""

    @cache
    def study(kind):
        ids, folder = range(12), tmp_path_factory.mktemp(kind)
        persons = pd.DataFrame({"person_id": ids, "sex": ["F", "M"] * 6})
        diagnoses = pd.DataFrame([{"person_id": person, "code": code} for person in ids for code in ("I50", "E11")])
        if kind == "undated":
            stays = pd.DataFrame({"stay_id": ids, "person_id": ids, "age": 70, "died": [n < 3 for n in ids]})
            tables = {"persons": persons, "stays": stays, "diagnoses": diagnoses.assign(stay_id=diagnoses["person_id"])}
            source = 'calendar = "none"'
        else:
            tables = {"persons": persons.assign(birth_year=1950), "diagnoses": diagnoses.assign(date="2010-03-04")}
            source = "data_start = 2000-01-01\ndata_end = 2020-12-31"
        if kind == "small":
            source += '\ngrouping = "groups.csv"'
            (folder / "groups.csv").write_text("group,code\nI50,I50\nType 2 diabetes,E11\n", encoding="utf-8")
        others = {"small": f"{UNDATED}[phenotypes]\n[risk]\n[trajectories]\n[burden]\n", "undated": UNDATED}
        write_study(folder, f'[source]\npath = "data"\n{source}\n{COHORT}{others.get(kind, "")}', **tables)
        comorbase.refresh(folder, quiet=True)
        return folder

    return study
