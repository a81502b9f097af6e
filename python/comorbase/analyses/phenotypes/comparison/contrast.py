"""Test every outcome between the arms of the matched sets, and draw their survival."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from comorbase.analyses.phenotypes.comparison.match import ARMS
from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.udf import contact_bias
from comorbase.udf.matched_sets import Events, compare
from comorbase.udf.multiple_testing import benjamini_hochberg
from comorbase.udf.survival import kaplan_meier

CONTRASTS = ((0, 1), (0, 2), (1, 2))
_NO_EVENT = -2
_FOLLOWED = "coalesce(followed_days, -1)::BIGINT AS followed, died, coalesce(returned_days, -1) AS returned"
WITHHELD = {
    "mortality": "One arm is seen more often, so its healthy members are more often in the study. That could decide "
    "this ratio. It needs diagnoses that are recorded for everybody, ill or not.",
    "diagnoses": "One arm gets more of most diagnoses, as persons who are seen more often do. That could decide this "
    "ratio.",
}

Arrays = dict[str, np.ndarray]


@step(
    "comparison.contrast",
    reads=[
        "work.comparison_follow_up work.comparison_events work.comparison_blocks phenotypes.comparison",
        "work.comparison_arms work.phenotype_persons",
    ],
    writes="phenotypes.contrasts phenotypes.survival",
    keys="later_stay",
)
def contrast(ctx: Context[Phenotypes]) -> None:
    codes = [code for (code,) in ctx.rows("SELECT DISTINCT index_code FROM work.comparison_follow_up ORDER BY 1")]
    blocks = ctx.frame(
        "SELECT block AS outcome, min(block_title) AS title FROM work.comparison_blocks GROUP BY 1 ORDER BY 1"
    )
    for done, code in enumerate(codes):
        ctx.progress(done, len(codes), code)
        persons = ctx.arrays(
            f"""SELECT list_position(?, arm) - 1 AS arm, coalesce(observed_days, -1)::BIGINT AS observed,
                      {_FOLLOWED}
               FROM work.comparison_follow_up WHERE index_code = ? ORDER BY place""",
            [list(ARMS), code],
        )
        sizes = np.bincount(persons["arm"])
        for measure, outcomes, events, last_day in _measures(ctx, code, persons, blocks):
            tests = compare(sizes // sizes[0], CONTRASTS, events, len(outcomes), last_day, int(sizes[0]), ctx.threads)
            cases = tests.pop("cases")
            bias = np.full(len(CONTRASTS), np.nan)
            if measure != "prevalence" and not ctx.settings.later_stay:
                bias = _of_deaths(ctx, code, persons) if measure == "mortality" else _of_diagnoses(tests, cases, sizes)
            pairs = pd.DataFrame([(ARMS[a], ARMS[b]) for a, b in CONTRASTS], columns=["arm", "versus"])
            found = outcomes.merge(pairs.assign(bias=bias), how="cross").assign(**tests)
            found = _judged(found[found["p_value"].notna()], measure)
            found = found.assign(index_code=code, measure=measure, descriptive=measure == "prevalence")
            ctx.write("phenotypes.contrasts", found)
        _write_survival(ctx, code, persons)


def _of_diagnoses(tests: Arrays, cases: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    ratios, cases = (values.reshape(-1, len(CONTRASTS)).T for values in (tests["ratio"], cases))
    shares = [sizes[[a, b]].min() / sizes[[a, b]].sum() for a, b in CONTRASTS]
    return np.array([*map(contact_bias.of_diagnoses, ratios, cases * np.array(shares)[:, None])])


def _of_deaths(ctx: Context, code: str, persons: Arrays) -> np.ndarray:
    controls = ctx.arrays(
        f"""SELECT {_FOLLOWED}, dense_rank() OVER (ORDER BY sex, floor(age / 2), year, coverage) AS stratum
            FROM work.comparison_arms JOIN work.phenotype_persons USING (person_key)
            WHERE index_code = ? AND arm = 'control' ORDER BY person_key""",
        [code],
    )
    followed, died, returned, stratum = controls.values()
    matched = persons["arm"], persons["followed"], persons["returned"]
    arms = contact_bias.of_deaths(followed, died, returned, stratum, *matched)
    return np.array([arms[a] / arms[b] for a, b in CONTRASTS])


def _judged(found: pd.DataFrame, measure: str) -> pd.DataFrame:
    """The contrasts with their q-values, and without the figures that the bias would decide."""
    kind, margin = ("mortality", contact_bias.DEATH_MARGIN) if measure == "mortality" else ("diagnoses", 1)
    ratio, lower, upper, bias = found[["ratio", "lower", "upper", "bias"]].to_numpy().T
    decided, p_value = contact_bias.judge(ratio, lower, upper, bias, margin)
    found = found.assign(
        q_value=benjamini_hochberg(np.fmax(found["p_value"], p_value)),
        withheld=np.array([None, WITHHELD[kind]], object)[decided.astype(int)],
    )
    found.loc[decided, ["ratio", "lower", "upper", "p_value", "q_value", "proportional_p"]] = np.nan
    return found


def _measures(
    ctx: Context, code: str, persons: Arrays, blocks: pd.DataFrame
) -> Iterator[tuple[str, pd.DataFrame, Events, np.ndarray | None]]:
    """Each measure's name, outcomes, events and, if it is timed, each person's last day."""
    last_days = {"prevalence": None, "incidence": None, "later_incidence": persons["observed"]}
    days = ", ".join(f"coalesce({measure}, {_NO_EVENT}) AS {measure}" for measure in last_days)
    found = ctx.arrays(
        f"""SELECT place, block_key, {days}
            FROM work.comparison_follow_up JOIN work.comparison_events USING (person_key)
            WHERE index_code = ? ORDER BY place""",
        [code],
    )
    for measure, last_day in last_days.items():
        rows = found[measure] != _NO_EVENT
        yield measure, blocks, Events(*(found[name][rows] for name in ("place", "block_key", measure))), last_day
    dead = np.flatnonzero(persons["died"]).astype(np.int32)
    death = ctx.frame("SELECT DISTINCT outcome, title FROM phenotypes.comparison WHERE measure = 'mortality'")
    if len(death):
        yield (
            "mortality",
            death,
            Events(dead, dead * 0, persons["followed"][dead].astype(np.int32)),
            persons["followed"],
        )


def _write_survival(ctx: Context, code: str, persons: Arrays) -> None:
    followed = persons["followed"] >= 0
    if not followed.any():
        ctx.note(code, "Mortality and later incidence are left out, since nobody can be followed over time.")
    elif not persons["died"][followed].any():
        ctx.note(code, "Mortality is left out, since no matched person has a death_date within follow-up.")
    else:
        curves = kaplan_meier(persons["followed"][followed], persons["died"][followed], persons["arm"][followed])
        arm = np.array(ARMS)[curves.pop("group")]
        ctx.write("phenotypes.survival", pd.DataFrame(curves).assign(index_code=code, arm=arm))
