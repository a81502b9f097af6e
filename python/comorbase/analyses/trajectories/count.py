"""Find the pairs and the paths, from one reading of the diagnoses."""

from itertools import pairwise
from typing import Any

import numpy as np

from comorbase.analyses.codes.members import members
from comorbase.analyses.registry import histories, together
from comorbase.analyses.trajectories.plan import with_cohort
from comorbase.analyses.trajectories.settings import Trajectories
from comorbase.engine.context import Context
from comorbase.engine.steps import Skip, step
from comorbase.sqltext import literal
from comorbase.udf import pairs, succession
from comorbase.udf.histories import Array, Histories
from comorbase.udf.paths import Walks
from comorbase.udf.survival import kaplan_meier

DEATH = "death"
FEW_CATEGORIES = 50
_BY_USE = """
    SELECT category, list(code_key) FROM work.code_categories JOIN work.trajectory_codes USING (code_key)
    GROUP BY 1 ORDER BY sum(records) DESC, 1"""
_PERIODS = f"""
    SELECT person_key, {", ".join(succession.PERIOD[1:])}, followed_to, died FROM work.trajectory_periods
    ORDER BY person_key, last_day"""


@step(
    "trajectories.choose",
    reads="codes.categories work.extent store.stays",
    writes="settings.trajectories work.trajectory_entries",
    keys="cohort washout_days period_years",
    adapt=with_cohort,
)
def choose(ctx: Context[Trajectories]) -> None:
    if len(ctx.rows("SELECT DISTINCT system FROM codes.categories")) > 1:
        raise Skip(
            "with two code systems, a disease would follow itself. Give the CMS GEM file as crosswalk in [source]."
        )
    [(begin, alone)] = ctx.rows("SELECT records_begin, patients_alone FROM work.extent")
    if (name := ctx.settings.cohort) is not None:
        cohort = ctx.study.cohorts[name]
        if cohort.hindsight:
            raise Skip(f"with {cohort.hindsight}, {name} is chosen by what happens later. Name another cohort.")
        # Until its rules are settled, an entry is known to live.
        day = "greatest(index_date, end_date)" if cohort.from_discharge else "index_date"
        ctx.write(
            "work.trajectory_entries",
            f"""SELECT m.person_key, min({day}) + {cohort.days_ahead} AS index_date FROM cohorts.members AS m
                LEFT JOIN store.stays USING (stay_key) WHERE cohort = {literal(name)} GROUP BY 1""",
        )
    ctx.write_settings("settings.trajectories", everyone=name is None, records_begin=begin, patients_alone=alone)


@step(
    "trajectories.count",
    reads=[
        "work.trajectory_records work.trajectory_periods work.trajectory_persons work.trajectory_codes",
        "work.code_categories work.coverage_end store.codes codes.dagger_pairs",
        together.READS,
    ],
    writes="work.trajectory_together work.trajectory_pairs work.trajectory_paths trajectories.steps",
    keys="categories exclude window_days period_years margin min_persons max_length max_paths study.codes",
)
def count(ctx: Context[Trajectories]) -> None:
    s, codes = ctx.settings, dict(ctx.rows(_BY_USE))
    excluded = {member.code_key for member in members(ctx, s.exclude, "[trajectories] exclude")} if s.exclude else set()
    eligible = [name for name, held in codes.items() if excluded.isdisjoint(held)]
    names = sorted(eligible[: s.categories])
    if len(names) < 2:
        raise Skip("the persons have fewer than two categories to pair.")
    if len(eligible) > len(names):
        ctx.note("trajectories", f"The {len(names):,} most recorded of {len(eligible):,} categories are paired.")
    if len(codes) < FEW_CATEGORIES:
        ctx.note(
            "trajectories",
            f"The data have only {len(codes)} categories, so rate_ratio and adjusted_odds_ratio compare each with "
            "having one of a few others instead: read the ratios for age and sex beside them.",
        )
    # Death has the key after the paired categories. The others follow, since they count towards a person's history.
    keyed = [*(codes[name] for name in names), [-1], *(codes[name] for name in sorted(codes.keys() - set(names)))]
    held = [(code, key) for key, own in enumerate(keyed) for code in own]
    everyone = histories.whole(ctx, "work.trajectory_records", held, len(names) + 1, by_stay=True)
    tested = together.testable(ctx, names)
    _write_together(ctx, everyone, names, tested)

    [(unknown_end,)] = ctx.rows("SELECT records_unknown FROM work.coverage_end")
    periods = histories.matrix(ctx, _PERIODS)
    if not together.is_dated(ctx):
        ctx.note("trajectories", "Directed pairs and paths need dates.")
    elif unknown_end:
        ctx.note("trajectories", f"There are no directed pairs or paths. {unknown_end}")
    elif not len(periods):
        ctx.note("trajectories", "There are no directed pairs or paths: nobody is covered beyond washout_days.")
    else:
        directed = _write_pairs(ctx, everyone, periods, names, tested)
        if directed.any():
            _write_paths(ctx, Walks(everyone, periods, directed, s.window_days), [*names, DEATH])


def _write_together(ctx: Context[Trajectories], everyone: Histories, names: list[str], tested: Array) -> None:
    query = "SELECT person_key, sex, band, band_at_stays, period FROM work.trajectory_persons"
    persons, sex, band, *at_stays = histories.matrix(ctx, query).T
    strata = pairs.strata(sex, band), pairs.strata(sex, *at_stays)
    counts = np.diff(everyone.starts)
    counts[np.searchsorted(everyone.starts, np.flatnonzero(everyone.keys == len(names)), "right") - 1] -= 1  # deaths
    s = ctx.settings
    found = pairs.together(everyone, persons, *strata, counts[persons], tested, s.min_persons, s.margin, ctx.threads)
    together.write_pairs(ctx, "work.trajectory_together", found, names)


def _write_pairs(
    ctx: Context[Trajectories], everyone: Histories, periods: Array, names: list[str], tested: Array
) -> Array:
    """Gives which steps are directed, by key."""
    s = ctx.settings
    first, last = np.array([periods[:, 3].min(), periods[:, 4].max()], "datetime64[D]").astype("datetime64[Y]")
    years = np.arange(first + 1, last + 1)
    turns = years[years.astype(int) % s.period_years == 0].astype("datetime64[D]").astype(np.int64)
    sums = succession.sums(everyone, periods, len(names), s.window_days, turns, ctx.threads)
    found = succession.judged(sums, np.pad(tested, ((0, 0), (0, 1)), constant_values=True), s.min_persons, s.margin)
    a, b, keys = found.pop("a"), found.pop("b"), [*names, DEATH]
    found["directed"] &= ~together.marked(keys, ctx.rows("SELECT dagger, asterisk FROM codes.dagger_pairs"))[a, b]
    ctx.write("work.trajectory_pairs", {"earlier": together.named(a, keys), "later": together.named(b, keys), **found})
    directed = np.zeros((len(keys) + 1, len(keys) + 1), bool)
    directed[a, b] = found["directed"]
    return directed


def _write_paths(ctx: Context[Trajectories], walks: Walks, names: list[str]) -> None:
    s, periods = ctx.settings, walks.periods
    ends, deaths_known = _moment(periods[:, 0], periods[:, 4]), periods[:, 6].any()
    paths, steps = [], []
    for keys, person, days in walks.taken(walks.commonest(s.min_persons, s.max_length, s.max_paths)):
        categories = [names[key] for key in keys]
        row: dict[str, Any] = {"path": " ".join(categories), "persons": len(person)}
        between = zip(pairwise(categories), np.median(np.diff(days, axis=0), axis=1), strict=True)
        for place, ((earlier, later), median) in enumerate(between, 1):
            steps.append(row | {"step": place, "earlier": earlier, "later": later, "median_days": median})
        if deaths_known and categories[-1] != DEATH:
            followed_to, died = periods[np.searchsorted(ends, _moment(person, days[-1])), 5:].T
            row |= _mortality(followed_to - days[-1], died > 0, s.window_days)
        paths.append(row | {"length": len(keys), "median_days": np.median(days[-1] - days[0])})
    ctx.write("work.trajectory_paths", paths)
    ctx.write("trajectories.steps", steps)


def _moment(person: Array, day: Array) -> Array:
    """One number that orders by person and then by day."""
    return (person.astype(np.int64) << 32) + day


def _mortality(days: Array, died: Array, window: int) -> dict[str, Any]:
    row: dict[str, Any] = {"deaths": int((died & (days <= window)).sum())}
    curve = kaplan_meier(days, died, at=[min(window, days.max())])
    alive, lower, upper = (curve[name][-1] for name in ("survival", "lower", "upper"))
    if days.max() >= window or alive == 0:
        row["mortality"] = 1 - alive
    if days.max() >= window and 0 < alive < 1:
        row |= {"mortality_lower": 1 - upper, "mortality_upper": 1 - lower}
    return row
