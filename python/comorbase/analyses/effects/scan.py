"""Every diagnosis category as an outcome."""

from typing import Any

import numpy as np
import pandas as pd

from comorbase.analyses.effects import discharge, verdicts
from comorbase.analyses.effects.design import Design
from comorbase.analyses.effects.variables import Baseline
from comorbase.engine.context import Context
from comorbase.udf import two_arms

_TITLES = """
SELECT number, category, min(title) AS title, min(chapter) AS chapter, min(chapter_title) AS chapter_title
FROM work.effect_categories LEFT JOIN codes.categories USING (category) GROUP BY ALL"""


def write(
    ctx: Context, name: str, base: Baseline, design: Design, doubt: discharge.DischargeCodes, min_events: int
) -> dict[str, Any]:
    """Fill effects.scan, and give the scan's columns of effects.summary."""
    size, first = base.exposed.size, base.first_key
    followed = ctx.arrays(f"FROM work.effect_follow_up WHERE entry_key BETWEEN {first} AND {first + size - 1}")
    start, last_day = np.zeros(size, np.int32), np.full(size, two_arms.BEFORE)
    start[followed["entry_key"] - first] = followed["start_day"]
    last_day[followed["entry_key"] - first] = followed["days"]
    day = base.firsts.day - start[base.firsts.entry]
    day[day <= 0] = two_arms.BEFORE

    def fitted(one: Design, firsts: two_arms.Firsts) -> dict[int, dict[str, Any]]:
        crude, adjusted = one.models.values()
        found = two_arms.scan(crude, adjusted, base.person, last_day, firsts, min_events, ctx.threads)
        return {row["outcome"]: row for row in found}

    firsts = base.firsts._replace(day=day)
    if not (own := fitted(design, firsts)):
        return {"scan_verdict": verdicts.NO_CATEGORY}
    events = (day > 0) & (day <= last_day[firsts.entry])
    again = np.intersect1d(doubt.could_move(firsts.outcome[events], firsts.entry[events]), list(own))
    others, rows = {}, pd.DataFrame(own.values())
    if again.size:
        chosen = np.isin(firsts.outcome, again)
        others = fitted(doubt.without, two_arms.Firsts(*(part[chosen] for part in firsts)))
    moved = np.array([discharge.moved(row, others.get(outcome, {})) for outcome, row in own.items()])
    if moved.all():
        return {"scan_verdict": verdicts.AT_DISCHARGE}
    rows["verdict"] = np.where(moved, verdicts.AT_DISCHARGE, rows.status.map(verdicts.OF_FIT))
    rows.loc[moved, ["hazard_ratio", "lower", "upper", "p_value", "proportional_p", "crude_ratio"]] = np.nan
    if moved.any():
        why = verdicts.sentence(verdicts.AT_DISCHARGE)
        ctx.note("effects", f"{name}: categories of the scan have no ratio ({moved.sum():,}). {why}")
    rows["q_value"] = two_arms.q_values(*(rows[key].to_numpy() for key in ("hazard_ratio", "upper", "p_value")))
    rows = rows.merge(ctx.frame(_TITLES), left_on="outcome", right_on="number").assign(effect=name)
    ctx.write("effects.scan", rows.drop(columns=["outcome", "number", "status"]))
    medians = {"scan_median": rows.hazard_ratio.median(), "scan_crude_median": rows.crude_ratio.median()}
    return {"scan_verdict": verdicts.ESTIMATED} | medians
