"""The filter's rules, on small tables."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import KaplanMeierFitter

from comorbase.disclosure import protect
from comorbase.disclosure.curves import life_table
from comorbase.disclosure.formulas import ratio
from comorbase.disclosure.rules import Protection, Tally, Total, estimates
from comorbase.study.export import Export
from comorbase.udf.survival import cumulative_incidence, kaplan_meier

DEFAULT = Export()


def written(text, protection, settings=DEFAULT):
    return (
        protect(pd.read_csv(io.StringIO(text)), protection, settings).csv().decode().replace("[REDACTED]", "#").split()
    )


def test_small_counts_are_marked_and_the_rest_rounded():
    rows = "k,n\n" + "\n".join(
        f"{key},{n}" for key, n in zip("abcdefgh", [0, 1, 7, 8, 12, 13, 1234567, ""], strict=True)
    )
    assert written(rows, Protection("k", "n")) == [
        "k,n",
        "a,0",
        "b,#",
        "c,#",
        "d,10",
        "e,10",
        "f,15",
        "g,1234565",
        "h,",
    ]


@given(st.integers(0, 3000), st.integers(3, 60), st.integers(5, 50))
def test_no_setting_shows_a_small_number(count, least, step):
    found = protect(
        pd.DataFrame({"k": ["a"], "n": [count]}), Protection("k", "n"), Export(min_count=least, round_to=step)
    )
    shown = found.frame.n.item()
    assert found.hidden.n.item() == (0 < count < least) == np.isnan(shown)
    assert np.isnan(shown) or (
        shown % step == 0 and abs(shown - count) < step and (shown == count == 0 or shown >= least)
    )


def test_shares_follow_the_protected_counts_and_unnamed_columns_stay_behind():
    rows = (
        ""
        "k,persons,cases,share,mean,person_id\na,103,9,0.0874,51.234,p1\nb,103,3,0.0291,40.5,p2\nc,103,101,0.98,1.0,p3\nd,5,0,0,77.0,p4"
    )
    protection = Protection(
        "k",
        "persons cases",
        parts={"cases": "persons"},
        estimates=estimates("mean", needs="persons"),
        derived={"share": ratio("cases", "persons")},
    )
    assert written(rows, protection) == [
        "k,persons,cases,mean,share",
        "a,105,10,51.2,0.09524",
        "b,105,#,40.5,#",
        "c,105,#,1,#",
        "d,#,#,#,#",
    ]


@pytest.mark.parametrize("settings", [DEFAULT, Export(min_count=3), Export(min_count=11)])
def test_no_subtraction_from_a_total_gives_a_hidden_count(settings):
    """Among all tables of three counts, those that are exported alike never agree on a hidden one."""
    sizes = range(1, 28)
    counts = np.array([(a, b, c, a + b + c) for a in sizes for b in sizes for c in sizes])
    rows = pd.DataFrame({"table": np.repeat(np.arange(len(counts)), 4), "n": counts.ravel()})
    rows = rows.assign(
        cell=np.tile(["a", "b", "c", "total"], len(counts)), level=np.tile([1, 1, 1, np.nan], len(counts))
    )

    def given_away(protection):
        shown = protect(rows, protection, settings).frame.set_index(["table", "cell"]).n.fillna(-1)
        shown = shown.unstack(fill_value=-2).reindex(range(len(counts)), fill_value=-2).to_numpy()
        alike = pd.Series(counts[:, 0]).groupby(list(shown.T))
        return int(((alike.nunique() == 1) & (alike.max() < settings.min_count)).sum())

    assert given_away(Protection("table cell", "n")) > 0
    tally = Tally("{table} {cell}", [Total("{table} total", per="level")])
    assert given_away(Protection("table cell", "n", tallies={"n": tally})) == 0


def test_records_are_hidden_with_their_persons_and_rare_labels_leave_no_row():
    rows = "k,persons,records\nz,900,2000\nrare,2,16\na,8,64"
    assert written(rows, Protection("k", "records", "persons", behind={"records": "persons"}))[1:] == [
        "a,65",
        "rare,#",
        "z,2000",
    ]
    assert written(rows, Protection("k", "records", listed="persons"))[1:] == ["a,65", "z,2000"]


def test_text_that_a_spreadsheet_would_run_stays_text():
    names = ["'; drop", "+x", "-1", "-2+3", "<script>", "=cmd()", "@a", 'a,"b"\nc']
    found = protect(pd.DataFrame({"=k": names, "x": -1.5}), Protection(["=k"], estimates=estimates("x")), DEFAULT)
    back = pd.read_csv(io.BytesIO(found.csv()))
    assert back["'=k"].tolist() == ["'; drop", "'+x", "-1", "'-2+3", "<script>", "'=cmd()", "'@a", 'a,"b"\nc']
    assert (back.x == -1.5).all()


def coarse(days, status, value="survival"):
    exact = kaplan_meier(days, status == 1) if value == "survival" else cumulative_incidence(days, status)
    rows = pd.DataFrame(exact).rename(columns={"competing": "deaths"})
    table = life_table("group", value, tallies={name: Tally(name) for name in ("entries", "events")}, among="group")
    return protect(rows, table, DEFAULT).frame, rows


@given(st.integers(1, 300), st.integers(0, 999), st.floats(0, 1), st.sampled_from(["survival", "incidence"]))
def test_no_step_of_a_curve_is_a_few_persons(persons, seed, share, value):
    rng = np.random.default_rng(seed)
    days = rng.exponential(400, persons).astype(int)
    status = np.where(rng.random(persons) < share, 1, rng.choice([0, 2], persons))
    curve, _ = coarse(days, status, value)
    if persons < 8:
        assert curve.empty
        return
    true_events = np.diff([0, *(((days <= day) & (status == 1)).sum() for day in curve.days[1:])])
    for counts in (curve.events, curve.at_risk, -np.diff(curve.at_risk), true_events):
        assert ((counts == 0) | (counts >= 8)).all()
    assert (curve.events[1:] == 0).tolist() == (true_events == 0).tolist()
    assert (curve.at_risk % 5 == 0).all()


def test_a_coarse_curve_is_close_to_the_exact_one_and_blind_to_a_persons_day():
    rng = np.random.default_rng(1)
    death, end = rng.exponential(2000, 1500).astype(int), rng.integers(0, 3650, 1500)
    days, status = np.minimum(death, end), (death <= end).astype(int)
    curve, _ = coarse(days, status)
    assert len(curve) > 12
    assert curve.survival[1:].to_numpy() == pytest.approx(
        KaplanMeierFitter().fit(days, status).predict(curve.days[1:]), abs=0.015
    )
    days[(days > 200) & (days < 300)] += 17
    pd.testing.assert_frame_equal(coarse(days, status)[0], curve)


def test_a_coarse_incidence_keeps_death_as_a_competing_risk():
    rng = np.random.default_rng(2)
    times = np.stack([rng.integers(0, 3650, 3000), *rng.exponential(1500, (2, 3000)).astype(int)])
    curve, exact = coarse(times.min(0), times.argmin(0), "incidence")
    assert curve.incidence[1:].to_numpy() == pytest.approx(
        np.interp(curve.days[1:], exact.days, exact.incidence), abs=0.01
    )


def test_follow_up_that_ends_on_one_day_for_all_keeps_that_day():
    days = np.repeat([88, 90], [45, 955])
    assert coarse(days, (days < 90) * 1)[0].iloc[-1][["days", "events", "survival"]].tolist() == [90, 45, 0.955]
