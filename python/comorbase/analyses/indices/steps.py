"""Fill the tables behind the indices' views: the definitions, and each cohort's settings."""

from comorbase.analyses.codes.members import describe_spec, members
from comorbase.analyses.indices.plan import with_macros
from comorbase.analyses.indices.settings import IndexOptions
from comorbase.codes.index_sql import macro_query
from comorbase.codes.indices import BUILTIN, Index, builtin_index, definition_tables, read_index
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.errors import UserError
from comorbase.study import Study


def _indices(study: Study) -> list[Index]:
    for name in sorted(set(study.indices) & set(BUILTIN)):
        raise UserError(f"{study.path.name}: [indices.{name}] has the name of a built-in index. Choose another.")
    own = [read_index(name, index.file, index.title) for name, index in study.indices.items()]
    return [*map(builtin_index, BUILTIN), *own]


@step(
    "indices.define",
    reads="store.codes",
    writes="indices.definitions indices.weights indices.code_ranges work.indices_hierarchy work.indices_matches",
    keys="study.indices",
    adapt=with_macros,
)
def define(ctx: Context) -> None:
    """Store every index, and match each of the data's codes to its conditions."""
    indices = _indices(ctx.study)
    systems = [system for (system,) in ctx.rows("SELECT DISTINCT system FROM store.codes")]
    for index in indices:
        index.check_systems(systems)
    for name, rows in definition_tables(indices).items():
        ctx.write(name, rows)
    found = f"{macro_query('code_conditions', 'store.codes')} JOIN store.codes USING (system, code)"
    ctx.write("work.indices_matches", f"SELECT index_name, condition, code_key FROM {found} ORDER BY ALL")


@step(
    "indices.weigh",
    reads="work.indices_to_score indices.weights work.indices_hierarchy",
    writes="work.indices_present",
    adapt=with_macros,
)
def weigh(ctx: Context) -> None:
    """Give the conditions of each entry their points."""
    points = macro_query("points", "work.indices_to_score")
    ctx.write("work.indices_present", f"SELECT id AS entry_key, index_name, condition, points FROM {points}")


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
    weights = index.weights_named(chosen.get(index.name), "")
    age_points = options.age_points and index.name == "charlson"
    words = [
        f"Weights: {index.weights[weights]}{' with age points' * age_points}",
        *(["no hierarchy"] if not options.hierarchy else []),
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


def _note_short_codes(ctx: Context, indices: list[Index]) -> None:
    by_system = ctx.rows("SELECT system, list(code) FROM store.codes GROUP BY system")
    short = {code for index in indices for system, codes in by_system for code in index.undecided(system, codes)}
    if short:
        codes = describe_spec(sorted(short))
        ctx.note("indices", f"Some codes are too short to tell a condition, and count for nothing: {codes}.")


@step(
    "indices.configure",
    reads="store.codes store.source work.indices_matches",
    writes="settings.index_windows indices.settings work.indices_counted",
    keys="indices index_diseases study.indices study.codes",
)
def configure(ctx: Context) -> None:
    """Write each cohort's window and weights, and the codes that count in it."""
    if not ctx.study.cohorts:
        return
    indices = _indices(ctx.study)
    [(calendar,)] = ctx.rows("SELECT any_value(calendar) FROM store.source")
    matches = ctx.rows("SELECT index_name, condition, code_key FROM work.indices_matches ORDER BY ALL")
    _note_short_codes(ctx, indices)
    for name, cohort in ctx.study.cohorts.items():
        options, where = cohort.indices, f"[cohorts.{name}.indices]"
        if calendar in ("order", "none") and options.model_fields_set & {"lookback_years", "lookback_days"}:
            _refuse_lookback(options, where, calendar)
        amount, unit = _lookback(options)
        limit = None if amount == "all" else int(amount)
        lookback = {"lookback_months": limit and 12 * limit} if unit == "year" else {"lookback_days": limit}
        ctx.write("settings.index_windows", [{"cohort": name, "index_stay": options.index_stay} | lookback])

        entry = [members(ctx, spec, f"[cohorts.{name}] entry") for spec in cohort.index_diseases]
        entry_codes = {member.code_key for found in entry for member in found}
        dropped = {(index, condition) for index, condition, key in matches if key in entry_codes}
        ignored = (
            {m.code_key for m in members(ctx, options.leave_out, f"{where} leave_out")} if options.leave_out else ()
        )
        counted = [
            {"cohort": name, "index_name": index, "condition": condition, "code_key": key}
            for index, condition, key in matches
            if (index, condition) not in dropped and key not in ignored
        ]
        ctx.write("work.indices_counted", counted)

        window = _window_words(options, calendar)
        listed = [f"codes in {describe_spec(options.leave_out)}"] if options.leave_out else []
        for index in indices:
            left_out = [condition.name for condition in index.conditions if (index.name, condition.name) in dropped]
            ctx.write("indices.settings", [{"cohort": name} | _settings(index, options, window, left_out + listed)])


def _refuse_lookback(options: IndexOptions, where: str, calendar: str) -> None:
    amount, unit = _lookback(options)
    if amount != "all":
        raise UserError(f'{where} lookback_{unit}s needs dates, but the calendar is "{calendar}". Remove the key.')
