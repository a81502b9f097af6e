"""Which codes make each disease and each chronic condition."""

from datetime import timedelta

from comorbase.analyses.burden.settings import EVERY, Burden
from comorbase.analyses.codes.members import members
from comorbase.engine.context import Context
from comorbase.engine.steps import Skip, step
from comorbase.errors import UserError

_CATEGORIES = "SELECT category, min(title) FROM codes.categories GROUP BY 1"


@step(
    "burden.choose",
    reads="store.source work.extent store.codes codes.categories work.code_categories",
    writes="settings.burden burden.diseases work.burden_members",
    keys="diseases chronic washout_days has_counts study.codes",
)
def choose(ctx: Context[Burden]) -> None:
    s = ctx.settings
    [(calendar, start, end)] = ctx.rows("SELECT calendar, data_start, data_end FROM store.source")
    if calendar not in ("shared", "shifted"):
        raise Skip("incidence and prevalence need dates.")
    if s.has_counts and not (calendar == "shared" and start and end):
        raise UserError(
            "[burden] population: counts of the population need real dates, and the days that the registry covers. "
            "Add data_start and data_end under [source]."
        )
    mixed = len(ctx.rows("SELECT DISTINCT system FROM codes.categories")) > 1
    if mixed and EVERY in s.diseases:
        raise Skip(
            "with two code systems, an old disease would look new under its new code. Give the CMS GEM file as "
            "crosswalk in [source], or name code lists with both systems in diseases."
        )
    [(records_begin,)] = ctx.rows("SELECT records_begin FROM work.extent")
    counted_from = max(start, records_begin or start) + timedelta(s.washout_days) if s.has_counts else None
    ctx.write_settings("settings.burden", counted_from=counted_from, records_begin=records_begin)

    titles = {} if mixed else dict(ctx.rows(_CATEGORIES))
    names = sorted({name for entry in s.diseases for name in (titles if entry == EVERY else [entry.strip()])})
    keys = [*((False, name) for name in names), *((True, name) for name in s.chronic)]
    held: dict[tuple[bool, str], list[int | None]] = {key: [None] for key in keys}
    for category, code in ctx.rows("SELECT category, code_key FROM work.code_categories"):
        if category in titles and (False, category) in held:
            held[False, category].append(code)
    lists = {(False, name): (name, "[burden] diseases") for name in names if name not in titles}
    lists |= {(True, name): (spec, f"[burden.conditions] {name}") for name, spec in s.chronic.items()}
    for key, (spec, where) in lists.items():
        held[key] += [member.code_key for member in members(ctx, spec, where)]
    rows = [{"chronic": key[0], "name": key[1], "code_key": code} for key, codes in held.items() for code in codes]
    ctx.write("work.burden_members", rows)
    ctx.write("burden.diseases", [{"disease": name, "title": titles.get(name)} for name in names])
