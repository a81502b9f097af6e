"""Dates, numbers and words, as people write them."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from comorbase.errors import UserError
from comorbase.ingest.words import read_words
from comorbase.readers.dates import read_days
from comorbase.readers.numbers import Number, read_numbers

WHERE = 'labs.csv, column "x"'


@pytest.mark.parametrize(
    "text",
    [
        *("31.12.2019", "20191231", "31DEC2019", "2019-12-31 14:00", "31DEC2019:14:00:00", "12/31/2019 2:00 PM"),
        *("Dec 31, 2019", "31st December 2019", "31122019", "20191231.0", "20191231140000", "2019.12.31"),
    ],
)
def test_spellings_of_one_day(text):
    assert read_days([text], None, WHERE) == {text: date(2019, 12, 31)}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.dates(date(1900, 1, 1), date(2100, 1, 1)), min_size=1, max_size=4),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d", "%d%b%Y", "%B %d, %Y", "%d-%m-%Y %H:%M"]),
)
def test_a_column_is_read_rightly_or_refused(days, pattern):
    written = {day.strftime(pattern): day for day in days}
    assert read_days(written, pattern, WHERE) == written
    try:
        assert read_days(written, None, WHERE) == written
    except UserError:
        assert all(day.day <= 12 for day in days)


@pytest.mark.parametrize(
    ("texts", "told", "setting", "first"),
    [
        (["01/02/2019", "03/04/2019"], "both day-first and month-first", "month-first", date(2019, 1, 2)),
        (["13/02/2019", "02/13/2019"], "has both", "day-first", date(2019, 2, 13)),
        (["01/02/55"], "two-digit years", "day-first", date(1955, 2, 1)),
        (["31DEC19"], "two-digit years", "%d%b%y", date(2019, 12, 31)),
        (["43830"], "numbers in place of dates", "excel", date(2019, 12, 31)),
        (["21914"], "numbers in place of dates", "sas", date(2019, 12, 31)),
    ],
)
def test_ambiguous_dates_name_the_setting_that_decides(texts, told, setting, first):
    with pytest.raises(UserError, match=f"{WHERE}.*{told}.*date_format"):
        read_days(texts, None, WHERE)
    assert read_days(texts, setting, WHERE)[texts[0]] == first


def test_what_is_no_day_is_not_made_one():
    assert set(read_days(["2019-02-30", "2019", "2019-12", "soon", "0001-01-01"], None, WHERE).values()) == {None}


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ([">90"], Number(90, ">")),
        (["≤ 0,5"], Number(0.5, "<=")),
        (["90+"], Number(90, ">=")),
        (["5,4"], Number(5.4)),
        (["−2.5"], Number(-2.5)),
        (["1\u00a0234,5"], Number(1234.5)),
        (["1,234.5"], Number(1234.5)),
        (["0,123"], Number(0.123)),
        (["1.025"], Number(1.025)),
        (["1,234", "5,4"], Number(1.234)),
        (["1,234", "<5.4"], Number(1234)),
        (["1.234", "1.234,5"], Number(1234)),
        (["1,234", "5,4", "<5.4"], Number(None, None, "ambiguous")),
        (["1.025", "5,4"], Number(None, None, "ambiguous")),
        (["5.4 mmol/L"], Number(None, None, "unreadable")),
        (["(2.5)"], Number(None, None, "unreadable")),
        (["positive"], Number(None, None, "text")),
        (["2+"], Number(None, None, "text")),
    ],
)
def test_a_number_is_read_in_the_light_of_its_column(column, expected):
    assert read_numbers(column, None, False, WHERE)[column[0]] == expected


def test_a_comma_that_may_mark_thousands_needs_the_setting():
    with pytest.raises(UserError, match="decimal ="):
        read_numbers(["1,234"], None, False, WHERE)
    assert read_numbers(["1,234"], ",", False, WHERE)["1,234"].value == 1.234


def test_sex_in_words_is_understood_and_in_digits_needs_a_mapping():
    assert set(read_words("sex", ["F", "female", "K", "Kvinde"], {}, "persons", WHERE).values()) == {"F"}
    with pytest.raises(UserError, match=r"need a mapping: 1, 2.*\[source.persons\].*values = "):
        read_words("sex", ["1", "2"], {}, "persons", WHERE)
    mapping = {"1": "male", "2": "F", "*": ""}
    assert read_words("sex", ["1", "2.0", "9"], mapping, "persons", WHERE) == {"1": "M", "2.0": "F", "9": ""}
