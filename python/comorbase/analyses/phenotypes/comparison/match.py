"""Match each person of an index code's smaller phenotype to persons of the larger one and to controls."""

import numpy as np
import pyarrow as pa

from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.udf.matching import UNMATCHED, match

ARMS = ("smaller", "larger", "control")
_TICKS = 3720  # per year of age; any multiple of the model's 372 keeps ages whole


@step(
    "comparison.match",
    reads="phenotypes.groups work.comparison_arms work.phenotype_persons",
    writes="work.comparison_sets",
    keys="match_ratio match_controls match_age_years match_on study.seed",
)
def match_sets(ctx: Context[Phenotypes]) -> None:
    compared_codes = [code for (code,) in ctx.rows("SELECT DISTINCT index_code FROM phenotypes.groups ORDER BY 1")]
    if not compared_codes:
        return
    _note_unknowns(ctx, ["age", *ctx.settings.match_on])
    shared = ", ".join(["age IS NULL", *ctx.settings.match_on])
    persons = ctx.arrays(
        f"""SELECT person_key, dense_rank() OVER (ORDER BY {shared}) AS stratum,
                   coalesce(round(age * {_TICKS}), 0)::BIGINT AS age
            FROM work.phenotype_persons WHERE studied ORDER BY person_key"""
    )
    for done, code in enumerate(compared_codes):
        ctx.progress(done, len(compared_codes), code)
        _match_code(ctx, code, persons)


def _note_unknowns(ctx: Context, variables: list[str]) -> None:
    for variable in variables:
        query = f"SELECT count({variable}), count(*) FROM work.phenotype_persons WHERE studied"
        [(known, everyone)] = ctx.rows(query)
        if not known:
            ctx.note("comparison", f"The data give no {variable}, so the sets are not matched on it.")
        elif known < everyone:
            ctx.note(
                "comparison", f"{everyone - known:,} persons of unknown {variable} are matched only to each other."
            )


def _match_code(ctx: Context, code: str, persons: dict[str, np.ndarray]) -> None:
    settings = ctx.settings
    found = ctx.arrays(
        "SELECT person_key, list_position(?, arm) - 1 AS arm FROM work.comparison_arms WHERE index_code = ? ORDER BY 1",
        [list(ARMS), code],
    )
    arm = found["arm"].astype(np.int64)
    sizes = np.bincount(arm, minlength=3)
    wanted = (settings.match_ratio, settings.match_controls)
    ratios = [int(np.clip(size // sizes[0], 1, most)) for size, most in zip(sizes[1:], wanted, strict=True)]
    for ratio, most, size, who in zip(ratios, wanted, sizes[1:], ("of the larger phenotype", "controls"), strict=True):
        if ratio < most:
            ctx.note(code, f"Each set has {ratio} {who}, not {most}: there are {size:,} for {sizes[0]:,} persons.")
    rows = np.searchsorted(persons["person_key"], found["person_key"])
    rng = np.random.default_rng([ctx.study.seed, *code.encode()])
    sets = match(arm, persons["stratum"][rows], persons["age"][rows], ratios, settings.match_age_years * _TICKS, rng)
    if left_out := int((sets[arm == 0] == UNMATCHED).sum()):
        ctx.note(
            code,
            f"{left_out:,} of the {sizes[0]:,} persons of the smaller phenotype had too few matches and are "
            "left out. To keep more, lower match_ratio or match_controls, or widen match_age_years or match_on.",
        )
    matched = np.flatnonzero(sets != UNMATCHED)
    matched = matched[np.argsort(sets[matched] * 3 + arm[matched], kind="stable")]
    columns = {
        "index_code": pa.repeat(code, matched.size),
        "set_id": sets[matched] + 1,
        "place": np.arange(matched.size),
        "person_key": found["person_key"][matched],
        "arm": pa.array(ARMS).take(arm[matched]),
    }
    ctx.write("work.comparison_sets", pa.table(columns))
