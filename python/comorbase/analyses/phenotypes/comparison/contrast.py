"""Test every outcome between the arms of the matched sets, and draw their survival."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from comorbase.analyses.phenotypes.comparison.match import ARMS
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.udf.matched_sets import Events, compare
from comorbase.udf.multiple_testing import benjamini_hochberg
from comorbase.udf.survival import kaplan_meier

CONTRASTS = ((0, 1), (0, 2), (1, 2))
_NO_EVENT = -2

Arrays = dict[str, np.ndarray]


@step(
    "comparison.contrast",
    reads="work.comparison_follow_up work.comparison_events work.comparison_blocks phenotypes.comparison",
    writes="phenotypes.contrasts phenotypes.survival",
)
def contrast(ctx: Context) -> None:
    codes = [code for (code,) in ctx.rows("SELECT DISTINCT index_code FROM work.comparison_follow_up ORDER BY 1")]
    blocks = ctx.frame("SELECT DISTINCT block AS outcome, block_title AS title FROM work.comparison_blocks ORDER BY 1")
    for done, code in enumerate(codes):
        ctx.progress(done, len(codes), code)
        persons = ctx.arrays(
            """SELECT list_position(?, arm) - 1 AS arm, coalesce(observed_days, -1)::BIGINT AS observed,
                      coalesce(followed_days, -1)::BIGINT AS followed, died
               FROM work.comparison_follow_up WHERE index_code = ? ORDER BY place""",
            [list(ARMS), code],
        )
        sizes = np.bincount(persons["arm"])
        for measure, outcomes, events, last_day in _measures(ctx, code, persons, blocks):
            tests = compare(sizes // sizes[0], CONTRASTS, events, len(outcomes), last_day, int(sizes[0]))
            pairs = pd.DataFrame([(ARMS[a], ARMS[b]) for a, b in CONTRASTS], columns=["arm", "versus"])
            found = outcomes.merge(pairs, how="cross").assign(
                **tests,
                q_value=benjamini_hochberg(tests["p_value"]),
                index_code=code,
                measure=measure,
                descriptive=measure == "prevalence",
            )
            ctx.write("phenotypes.contrasts", found[found["p_value"].notna()])
        _write_survival(ctx, code, persons)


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
        ctx.note(
            code,
            "Mortality and later incidence are left out, since nobody is followed from a dated stay in the "
            "target period.",
        )
    elif not persons["died"][followed].any():
        ctx.note(code, "Mortality is left out, since no matched person has a death_date within follow-up.")
    else:
        curves = kaplan_meier(persons["followed"][followed], persons["died"][followed], persons["arm"][followed])
        arm = np.array(ARMS)[curves.pop("group")]
        ctx.write("phenotypes.survival", pd.DataFrame(curves).assign(index_code=code, arm=arm))
