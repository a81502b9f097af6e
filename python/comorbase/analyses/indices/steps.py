"""Fill the tables behind the indices' views: the definitions, and each cohort's settings."""

from collections import defaultdict

from comorbase.analyses.codes.members import describe_spec, members
from comorbase.analyses.indices.plan import with_macros
from comorbase.analyses.indices.settings import IndexOptions
from comorbase.codes.clean import lost_a_zero
from comorbase.codes.index_sql import definition_tables, macro_query
from comorbase.codes.indices import BUILTIN, Index, builtin_index
from comorbase.codes.own_indices import read_index
from comorbase.codes.short_codes import full_builtin, with_short_codes
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.errors import UserError, did_you_mean
from comorbase.study import Study

_LOOKBACKS = {"lookback_years", "lookback_days"}


def _own_indices(study: Study) -> list[Index]:
    for name in sorted(set(study.indices) & set(BUILTIN)):
        raise UserError(f"{study.path.name}: [indices.{name}] has the name of a built-in index. Choose another.")
    return [read_index(name, index.file, index.title) for name, index in study.indices.items()]


@step(
    "indices.define",
    reads="store.codes",
    writes=[
        "indices.definitions indices.weights indices.code_ranges",
        "work.indices_hierarchy work.indices_rules work.indices_matches work.indices_lost_zeros",
    ],
    keys="study.indices",
    adapt=with_macros,
)
def define(ctx: Context) -> None:
    """Store every index, and match each of the data's codes to its conditions."""
    own = _own_indices(ctx.study)
    for index in own:
        index.check_systems(system for (system,) in ctx.rows("SELECT DISTINCT system FROM store.codes"))
    for name, rows in definition_tables([*map(full_builtin, BUILTIN), *map(with_short_codes, own)]).items():
        ctx.write(name, rows)
    ctx.write("work.indices_lost_zeros", [{"number": number} for number in sorted(lost_a_zero())])
    for published in (False, True):
        found = f"{macro_query('code_conditions', 'store.codes', published)} JOIN store.codes USING (system, code)"
        columns = f"index_name, {published} AS published, condition, code_key"
        ctx.write("work.indices_matches", f"SELECT {columns} FROM {found} ORDER BY ALL")


@step(
    "indices.weigh",
    reads=[
        "work.indices_to_score work.indices_to_compare work.indices_differing",
        "indices.weights work.indices_hierarchy cohorts.members",
    ],
    writes="work.indices_present",
    adapt=with_macros,
)
def weigh(ctx: Context) -> None:
    """Give the conditions of each entry their points."""
    points = macro_query("points", "work.indices_to_score")
    ctx.write("work.indices_present", f"SELECT id AS entry_key, index_name, condition, points FROM {points}")
    if not ctx.rows("SELECT 1 FROM work.indices_differing LIMIT 1"):
        return
    differing = ctx.rows(f"""
        SELECT cohort, index_name, count(*) FROM (
            SELECT entry_key, index_name FROM (
                SELECT entry_key, index_name, points
                FROM work.indices_present JOIN work.indices_differing USING (entry_key, index_name)
                UNION ALL SELECT id, index_name, -points FROM {macro_query("points", "work.indices_to_compare")}
            ) GROUP BY ALL HAVING sum(points) <> 0
        ) JOIN cohorts.members USING (entry_key) GROUP BY ALL ORDER BY ALL""")
    if differing:
        counts = "; ".join(f"{count:,} on {index} in {cohort}" for cohort, index, count in differing)
        ctx.note("indices", f"Scores that differ between the revised code lists and published = true: {counts}.")


def _lookback(options: IndexOptions) -> tuple[int | str, str]:
    return (options.lookback_years, "year") if options.lookback_days is None else (options.lookback_days, "day")


def _window_words(options: IndexOptions, calendar: str) -> str:
    amount, unit = _lookback(options)
    if calendar == "none":
        span = "all of a person's diagnoses"
    elif calendar == "order":
        span = "all earlier stays"
    else:
        span = "all earlier diagnoses" if amount == "all" else f"{amount} {unit}{'s' * (amount != 1)} of look-back"
    return f"{span}; index stay {'included' if options.index_stay else 'left out'}"


def _settings(index: Index, options: IndexOptions, window: str, left_out: list[str]) -> dict[str, object]:
    chosen = {"charlson": options.charlson_weights, "elixhauser": options.elixhauser_weights}
    weights = index.weights_named((chosen | options.weights).get(index.name), "weights")
    age_points = index.always_age or (options.age_points and bool(index.ages))
    words = [
        f"Weights: {index.weights[weights]}{' with age points' * age_points}",
        *(["no hierarchy"] if not options.hierarchy else []),
        *([] if index.secondary_only else ["code lists as published" if options.published else "revised code lists"]),
        window,
        f"without {', '.join(left_out)}" if left_out else "no condition left out",
    ]
    return {
        "index_name": index.name,
        "index_title": index.title,
        "weights": weights,
        "hierarchy": options.hierarchy,
        "age_points": age_points,
        "description": "; ".join(words),
    }


def _asked(options: IndexOptions, own: list[Index], where: str, dated: bool) -> list[Index]:
    for name in (name for name in options.also if name not in [*BUILTIN, *(index.name for index in own)]):
        advice = did_you_mean(name, BUILTIN) or f" Choose from {', '.join(BUILTIN)}."
        raise UserError(f'{where} also names "{name}", which is no index.{advice}')
    indices = [index for index in map(builtin_index, BUILTIN) if index.every_cohort or index.name in options.also] + own
    for name in sorted(options.weights.keys() - {index.name for index in indices}):
        raise UserError(f'{where} weights names "{name}", on which the cohort is not scored.')
    for index in indices:
        if dated and index.lookback_years is not None and not options.model_fields_set & _LOOKBACKS:
            usual = f"lookback_years = {index.lookback_years}" if index.lookback_years else "lookback_days = 0"
            raise UserError(f"{where}: {index.name} was made for {usual}. Write that, or the look-back that you want.")
    return indices


def _screens(ctx: Context, index: Index) -> dict[str, dict[str, bool | None]]:
    """Which diagnoses count for each condition. With no presence on admission, one that needs it is not assigned."""
    has_poa = False
    if index.secondary_only:
        query = "SELECT count(*) FILTER (role = 'secondary'), count(present_on_admission) FROM store.diagnoses"
        [(has_roles, has_poa)] = ctx.rows(query)
        if not has_roles:
            raise UserError(f"{index.name} counts secondary diagnoses only. Map role in [source.diagnoses].")
    return {
        condition.name: {"secondary_only": index.secondary_only, "on_admission": condition.on_admission}
        for condition in index.conditions
        if has_poa or condition.on_admission is None
    }


@step(
    "indices.configure",
    reads="store.codes store.source store.diagnoses work.indices_matches",
    writes="settings.index_windows indices.settings work.indices_counted",
    keys="indices index_diseases study.indices study.codes",
)
def configure(ctx: Context) -> None:
    """Write each cohort's window and weights, and the codes that count in it."""
    if not ctx.study.cohorts:
        return
    own = _own_indices(ctx.study)
    [(calendar,)] = ctx.rows("SELECT any_value(calendar) FROM store.source")
    systems = [system for (system,) in ctx.rows("SELECT DISTINCT system FROM store.codes")]
    matches: dict[tuple[str, str, bool], set[int]] = defaultdict(set)
    for *kind, key in ctx.rows("SELECT index_name, condition, published, code_key FROM work.indices_matches"):
        matches[tuple(kind)].add(key)
    for name, cohort in ctx.study.cohorts.items():
        options, where, dated = cohort.indices, f"[cohorts.{name}.indices]", calendar not in ("order", "none")
        if not dated and options.model_fields_set & _LOOKBACKS:
            _refuse_lookback(options, where, calendar)
        amount, unit = _lookback(options)
        limit = None if amount == "all" else int(amount)
        lookback = {"lookback_months": limit and 12 * limit} if unit == "year" else {"lookback_days": limit}
        ctx.write("settings.index_windows", [{"cohort": name, "index_stay": options.index_stay} | lookback])

        entry = [members(ctx, spec, f"[cohorts.{name}] entry") for spec in cohort.index_diseases]
        entry_codes = {member.code_key for found in entry for member in found}
        leave_out = members(ctx, options.leave_out, f"{where} leave_out") if options.leave_out else []
        ignored = {member.code_key for member in leave_out}
        window = _window_words(options, calendar)
        listed = [f"codes in {describe_spec(options.leave_out)}"] if options.leave_out else []
        counted: list[dict[str, object]] = []
        for index in _asked(options, own, where, dated):
            index.check_systems(systems)
            screens, left_out = _screens(ctx, index), []
            for condition, screen in screens.items():
                lists = [matches[index.name, condition, options.published == same] for same in (True, False)]
                left_out += [condition] if lists[0] & entry_codes else []
                used, other = (set() if keys & entry_codes else keys - ignored for keys in lists)
                row = {"cohort": name, "index_name": index.name, "condition": condition} | screen
                for variant, keys in ({"both": used} if used == other else {"used": used, "other": other}).items():
                    counted += [row | {"variant": variant, "code_key": key} for key in sorted(keys)]
            left_out += ["the measures that need presence on admission"] * (len(screens) < len(index.conditions))
            ctx.write("indices.settings", [{"cohort": name} | _settings(index, options, window, left_out + listed)])
        ctx.write("work.indices_counted", counted)


def _refuse_lookback(options: IndexOptions, where: str, calendar: str) -> None:
    amount, unit = _lookback(options)
    if amount != "all":
        raise UserError(f'{where} lookback_{unit}s needs dates, but the calendar is "{calendar}". Remove the key.')
