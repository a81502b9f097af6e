"""Months that count as covered, but for which nothing was delivered."""

import random
from datetime import date, timedelta

import pytest
from ingesting import ingest, refusal, rows

from comorbase.analyses.registry.gaps import empty_months

SPAN = "data_start = {}-01-01\ndata_end = {}-12-31\n"


def diagnoses(missing=()):
    """One a day from 2018 to 2020."""
    days = (date(2018, 1, 1) + timedelta(n) for n in range(1096))
    return [{"person_id": f"p{d.day}", "code": "J18", "date": d} for d in days if f"{d:%Y-%m}" not in missing]


@pytest.mark.parametrize(
    ("years", "missing", "said"),
    [
        ((2018, 2021), (), ["no records from 2021-01-01 to 2021-12-31", "set data_end"]),
        ((2018, 2020), ("2019-07", "2019-08"), ["no diagnoses from 2019-07-01 to 2019-08-31", "31 a month"]),
    ],
)
def test_they_stop_the_refresh(tmp_path, years, missing, said):
    message = refusal(tmp_path, SPAN.format(*years), diagnoses=diagnoses(missing))
    assert [words for words in said if words not in message] == []


def test_they_pass_where_nobody_is_covered_or_the_study_says_so(tmp_path):
    periods = [("2018-01-01", "2019-06-30"), ("2019-09-01", "2020-12-31")]
    coverage = [{"person_id": f"p{n}", "observed_from": a, "observed_to": b} for n in range(1, 32) for a, b in periods]
    tables = {"diagnoses": diagnoses(("2019-07", "2019-08"))}
    assert len(rows(ingest(tmp_path / "a", coverage=coverage, **tables), "FROM core.coverage")) == 62
    assert rows(ingest(tmp_path / "b", "check_gaps = false", **tables), "SELECT count(*) FROM core.persons") == [(31,)]


def test_records_that_begin_after_data_start_or_go_on_after_data_end_are_told_of(tmp_path):
    con = ingest(tmp_path, SPAN.format(2010, 2019), diagnoses=diagnoses())
    assert len(rows(con, "FROM meta.notes WHERE message LIKE '%no records, from 2010-01-01 to 2017-12-31%'")) == 1
    assert len(rows(con, "FROM meta.notes WHERE message LIKE 'Records after data_end, 2019-12-31%'")) == 1


@pytest.mark.parametrize("usual", [2, 12, 40, 1000])
def test_chance_seasons_and_quarterly_dates_make_no_gap(usual):
    rng, months = random.Random(usual), range(600)
    for shape in ([1], [1, 1, 1, 0.3], [3, 0, 0], [1] * 10 + [0, 0]):
        records = {month: round(rng.gammavariate(usual * shape[month % len(shape)] + 1e-9, 1)) for month in months}
        assert list(empty_months(records, months)) == list(empty_months(records, months, -1)) == []
