"""The matched comparison and the pairwise view."""

import numpy as np
import pandas as pd

from comorbase.disclosure.counts import rounded
from comorbase.disclosure.curves import life_table
from comorbase.disclosure.formulas import odds_ratio, q_value, ratio, wald
from comorbase.disclosure.rules import Declarations, Protection, Tally, Total, estimates, person_level
from comorbase.study.export import Export
from comorbase.udf.stratified import sign_test

CELLS = "persons_both only_a only_b neither"
_BEFORE = Tally("{index_code} {arm} before")
_MATCHED = "{index_code} {arm} after"


def _by_sets(rows: pd.DataFrame, settings: Export) -> pd.DataFrame:
    """Round what is matched on in sets, not in persons: ten times a count stays exact when it is rounded to fives."""
    per_set, counts = rows["per_set"], rows[["persons", "cases"]].astype("float64")
    return rows.assign(
        **{
            name: count.mask(per_set > 1, rounded(count / per_set, settings) * per_set)
            for name, count in counts.items()
        }
    )


def _contrast(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The Cox ratio where there is one; for risks, the ratio of the rounded shares, which ignores the matching."""
    cases, others = rows["cases"].clip(0.5, rows["persons"]), rows["versus_cases"].clip(0.5, rows["versus_persons"])
    risks = np.log(cases / rows["persons"] / (others / rows["versus_persons"]))
    error = np.sqrt(1 / cases - 1 / rows["persons"] + 1 / others - 1 / rows["versus_persons"])
    timed = rows["measure"].isin(["later_incidence", "mortality"])
    return risks.mask(timed, np.log(rows["hazard_ratio"])), error.mask(timed, rows["log_error"])


def _margins(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series, pd.Series]:
    return (
        rows["persons_both"] + rows["only_a"],
        rows["persons_both"] + rows["only_b"],
        rows[CELLS.split()].sum(axis=1, skipna=False),
    )


def _relative_risk(rows: pd.DataFrame) -> pd.Series:
    a, b, everyone = _margins(rows)
    return rows["persons_both"] * everyone / (a * b)


def _phi(rows: pd.DataFrame) -> pd.Series:
    a, b, everyone = _margins(rows)
    return (rows["persons_both"] * everyone - a * b) / np.sqrt(a * b * (everyone - a) * (everyone - b))


def _order_p(rows: pd.DataFrame) -> np.ndarray:
    known = rows[["a_first", "b_first"]].notna().all(axis=1)
    return sign_test(*(rows[name].where(known, 0).to_numpy(np.int64) for name in ("a_first", "b_first")))


VIEWS: Declarations = {
    **person_level("phenotypes", "members matches"),
    "phenotypes.groups": Protection(
        keep="index_code title cluster label name features arm",
        counts="persons",
        tallies={"persons": Tally("{index_code} {group_name} before")},
    ),
    # The size of the smaller arm follows from that of the controls, so nothing may differ from it by a few.
    "phenotypes.matching": Protection(
        keep="index_code arm cluster label per_set",
        counts="persons matched left_out",
        guards="sets",
        behind={"matched": "sets persons", "left_out": "sets persons"},
        tallies={"persons": _BEFORE, "matched": Tally(_MATCHED, exact=True)}
        | dict.fromkeys(["left_out", "unmatched"], Tally("{index_code} {arm} left out")),
        sums=["persons = matched + unmatched"],
    ),
    "phenotypes.balance": Protection(
        keep="index_code stage variable level arm",
        counts="persons cases",
        parts={"cases": "persons"},
        guards="smaller_cases",
        behind={"cases": "smaller_cases case_sets", "persons": "unmatched_persons"},
        tallies={
            "unmatched_persons": Tally(_BEFORE.name, through="persons"),
            "case_sets": Tally(
                "{index_code} {counted_as} {stage} {variable} {level}",
                [Total("{index_code} {counted_as} {stage}", "variable")],
                through="cases",
            ),
        },
        coarsen=_by_sets,
        listed="fewest",
        estimates=estimates("mean sd") | estimates("standardised_difference", 2),
        derived={"share": ratio("cases", "persons")},
    ),
    "phenotypes.comparison": Protection(
        keep="index_code measure outcome title arm cluster",
        counts="persons cases",
        parts={"cases": "persons"},
        listed="holders",
        estimates=estimates("person_years", 2, needs="persons"),
        derived={"share": ratio("cases", "persons"), "rate": ratio("cases", "person_years", 1000)},
    ),
    "phenotypes.contrasts": Protection(
        keep="index_code measure outcome title arm versus descriptive",
        counts="persons cases versus_persons versus_cases",
        parts={"cases": "persons", "versus_cases": "versus_persons"},
        listed="holders",
        estimates=estimates("hazard_ratio log_error", 2),
        derived=wald("ratio", _contrast)
        | {"q_value": q_value(_contrast, {"cases": 1, "versus_cases": -1}, "index_code", "measure")},
        across="outcome title arm versus",
        description="Each arm against each other. Risk ratios come from the rounded counts, with 0.5 for no "
        "case, and ignore the matching. Hazard ratios are those of the Cox model stratified by set, with the "
        "standard error of their log (log_error).",
    ),
    "phenotypes.survival": life_table(
        "index_code arm",
        "survival",
        tallies={"entries": Tally(_MATCHED), "events": Tally(_MATCHED + " deaths")},
        among="index_code arm",
    ),
    "phenotypes.pairs": Protection(
        keep="category_a title_a category_b title_b dagger_asterisk",
        # With same_day, the three would add up to persons_both, and give a hidden one away.
        counts=f"{CELLS} a_first b_first",
        listed="persons_both",
        behind={"persons_both": "only_a only_b", "a_first": "persons_both", "b_first": "persons_both"},
        remainders={
            "only_a": "holders_a persons_both",
            "only_b": "holders_b persons_both",
            "neither": "everyone persons_both only_a only_b",
        },
        estimates=estimates("expected", 2, needs=CELLS),
        derived={
            "relative_risk": _relative_risk,
            "standardised_ratio": ratio("persons_both", "expected"),
            "phi": _phi,
            **wald("odds_ratio", odds_ratio(CELLS)),
            "order_p_value": _order_p,
        },
        description="Pairs of categories that enough persons have. The odds ratio and its test are not adjusted; "
        "standardised_ratio is persons_both over the number expected from age and sex.",
    ),
}
