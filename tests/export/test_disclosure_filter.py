"""Each rule, on a few rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from comorbase.disclosure import HIDDEN, protect
from comorbase.disclosure.curves import DAYS, curve
from comorbase.disclosure.rules import (
    Count,
    Estimate,
    Label,
    Mean,
    Order,
    Protection,
    PValue,
    Quantile,
    Rate,
    Ratio,
    Reason,
    Rest,
    Share,
    Time,
)
from comorbase.study.export import Export
from comorbase.udf.survival import kaplan_meier

H = HIDDEN


def leaves(*rules, settings=None, always=True, **columns):
    rows = pd.DataFrame(columns).rename_axis("key").reset_index()
    return protect(rows, Protection("key", *rules, always=always), settings or Export()).text().to_dict("list")


def test_zero_and_small_counts_are_hidden_and_the_rest_rounded():
    assert leaves(Count("n"), n=[0, 1, 7, 8, 12, 13, None])["n"] == [H, H, H, "10", "10", "15", ""]


@given(st.integers(0, 5000), st.integers(3, 100), st.integers(5, 100))
def test_no_setting_shows_a_small_number(count, least, step):
    [shown] = leaves(Count("n"), n=[count], settings=Export(min_count=least, round_to=step))["n"]
    assert shown == H if count < least else int(shown) >= least and int(shown) % step == 0


def test_a_row_needs_its_persons_unless_it_is_always_there():
    rules, rows = (Count("n", persons="persons"), Order("place")), {"n": [30, 30, 3, 9], "persons": [1, 30, 3, 9]}
    assert leaves(*rules, always=False, place=[1, 2, 3, 4], **rows) == {
        "key": ["1", "3"],
        "place": ["1", "2"],
        "n": ["30", "10"],
    }
    assert leaves(*rules, always="key == 0", place=[1, 2, 3, 4], **rows)["n"] == [H, "30", "10"]


def test_records_move_in_steps_of_five_persons_worth():
    assert leaves(Count("n", persons="sets"), n=[960, 970, 980], sets=[96, 97, 98])["n"] == ["950", "950", "1000"]


def test_a_part_is_hidden_where_few_or_none_are_not_in_it_and_so_is_its_share():
    found = leaves(
        Count("n"), Count("part", of="n"), Share("share", "part", "n"), n=[52] * 3, part=[52, 45, 44], other=1
    )
    assert found == {"key": ["0", "1", "2"], "n": ["50"] * 3, "part": [H, H, "45"], "share": [H, H, "0.9"]}


def test_the_rows_of_one_margin_all_give_the_same_total():
    found = leaves(Count("a"), Rest("b", "a"), a=range(10, 20), b=range(92, 82, -1))
    assert {int(a) + int(b) for a, b in zip(found["a"], found["b"], strict=True)} == {100}


def test_what_the_warehouse_withholds_stays_empty():
    rules = Count("n events"), Time("years", "n"), Rate("rate", "events", "years"), Ratio("ratio lower upper")
    found = leaves(*rules, n=[100], events=20, years=50.0, rate=np.nan, ratio=np.nan, lower=np.nan, upper=np.nan)
    assert found["rate"] == found["ratio"] == found["upper"] == [""]


def test_a_weighted_risk_is_no_finer_than_its_events():
    risks = np.array([10, 11, 12]) / 1000
    found = leaves(
        Estimate("risk lower upper", events="n"), n=[10, 11, 12], risk=risks, lower=risks / 2, upper=risks * 2
    )
    assert found["risk"] == ["0.01"] * 3


@given(st.floats(0.01, 100), st.floats(0.001, 3))
def test_rounding_takes_no_limit_of_a_ratio_across_one_or_to_zero(ratio, error):
    exact = ratio * np.exp(np.array([0, -1.96, 1.96]) * error)
    found = leaves(Ratio("ratio lower upper"), ratio=exact[:1], lower=exact[1], upper=exact[2])
    shown = np.array([float(found[name][0]) for name in ("ratio", "lower", "upper")])
    assert ((shown - 1) * (exact - 1) >= -1e-12).all() and 0 < shown[1] <= shown[0] <= shown[2]


def test_p_values_are_upper_bounds():
    assert leaves(PValue("p"), p=[0.0501, 0.05, 0.011, 0, None])["p"] == ["0.1", "0.05", "0.05", "1e-100", ""]


def test_a_mean_is_rounded_by_its_error_and_a_quartile_needs_four_times_the_persons():
    rules = Count("n"), Mean("mean", sd="sd"), Quantile("q1", sd="sd", tail=0.25)
    found = leaves(*rules, n=[31, 32, 10_000], mean=68.437, sd=11.0, q1=61.0)
    assert (found["mean"], found["q1"]) == (["68", "68", "68.45"], [H, "62", "61"])


def test_a_verdict_needs_its_persons_and_a_reason_loses_numbers_and_quotes():
    reason = "Only 3 of 1,204 with E11.9 (ICD-10) in \"Lone isle\" or 'Far rock' since 2020-03-04; a person's."
    found = leaves(Count("n"), Label("verdict"), Reason("reason"), n=[7, 8], verdict=True, reason=reason)
    assert found["verdict"] == [H, "true"]
    assert found["reason"] == [H, "Only … of … with E11.9 (ICD-10) in … or … since …; a person's."]


def test_text_that_a_spreadsheet_would_run_stays_text():
    rows = pd.DataFrame({"=key": ["=cmd()", "-1", "-x", "@a", "a,b"], "n": 10, "mean": -1.0})
    text = protect(rows, Protection(["=key"], Count("n"), Mean("mean")), Export()).csv().decode("utf-8-sig")
    assert text.splitlines() == ["'=key,n,mean", *(f"{key},10,-1" for key in ["-1", "'-x", "'=cmd()", "'@a", '"a,b"'])]


def survival(days, event):
    exact = pd.DataFrame(kaplan_meier(days, event))
    return exact, protect(exact, curve("group", "survival"), Export()).frame


@pytest.mark.parametrize("persons", [30, 300, 3000])
def test_a_curve_never_rises_and_tells_of_no_persons_day(persons):
    rng = np.random.default_rng(persons)
    exact, shown = survival(rng.integers(1, 3000, persons), rng.random(persons) < 0.6)
    assert set(shown.days) <= set(DAYS) and shown.at_risk.min() >= 10
    shown = shown.dropna()
    assert len(shown) > 3 and shown.survival.is_monotonic_decreasing
    then = exact.set_index("days").survival.asof(shown.days).to_numpy()
    assert ((shown.lower <= then) & (then <= shown.upper)).all()


def test_follow_up_that_ends_on_one_day_for_all_keeps_that_day():
    _, shown = survival([*range(1, 21), *[45] * 80], [True] * 20 + [False] * 80)
    assert shown.iloc[-1][["days", "at_risk", "events_so_far", "survival"]].tolist() == [45, 80, 20, 0.8]
