"""Turn [subgroups] into the settings tables: the index diseases, the features and the rules."""

from collections import Counter, defaultdict
from typing import NamedTuple

from comorbase.analyses.codes.members import members
from comorbase.analyses.cohorts.extent import span as recorded
from comorbase.analyses.subgroups.plan import with_cohort
from comorbase.analyses.subgroups.settings import Subgroups, index_name
from comorbase.codes.catalogue import look_up
from comorbase.codes.patterns import parse_span
from comorbase.engine.context import Context
from comorbase.engine.steps import Skip, step
from comorbase.errors import UserError
from comorbase.sqltext import literal


class Code(NamedTuple):
    """One of the data's codes in one of its categories."""

    code_key: int
    system: str
    code: str
    category: str
    category_title: str | None
    o_to_z: bool


@step(
    "subgroups.choose",
    reads=[
        "store.source store.persons store.codes store.diagnoses codes.categories work.code_categories",
        "work.extent work.registers",
    ],
    writes=[
        "settings.subgroups settings.subgroup_diseases settings.subgroup_index_codes",
        "settings.subgroup_entries settings.subgroup_features settings.subgroup_rules",
    ],
    keys=[
        "index_codes commonest cohort all_chapters exclude_codes split_codes profile_commonest study.codes",
        "complete_registers study.source.death_follow_up_days study.source.deaths_end",
    ],
    adapt=with_cohort,
)
def choose(ctx: Context[Subgroups]) -> None:
    options = ctx.settings
    [(calendar,)] = ctx.rows("SELECT calendar FROM store.source")
    [(system,), *others] = ctx.rows("SELECT DISTINCT system FROM codes.categories") or [("icd10",)]
    if calendar != "shared" and (options.index_start or options.index_end):
        raise UserError(
            f"{ctx.study.path.name}: [subgroups] index_start and index_end are calendar dates, but the source's "
            f'calendar is "{calendar}". Remove them: every first-ever index code then counts.'
        )
    if others:
        raise Skip(
            "The data mix ICD-9 and ICD-10, so the clusters would be coding eras. "
            "Give [source] crosswalk, the CMS GEM file from ICD-9 to ICD-10."
        )
    query = """SELECT code_key, codes.system, code, held.category, categories.title, o_to_z
        FROM store.codes JOIN work.code_categories AS held USING (code_key)
        JOIN codes.categories ON categories.category = held.category ORDER BY code_key, held.category"""
    codes = [Code(*row) for row in ctx.rows(query)]
    usable = [code for code in codes if options.all_chapters or not code.o_to_z]
    if options.exclude_codes is not None:
        excluded = {member.code_key for member in members(ctx, options.exclude_codes, "[subgroups] exclude_codes")}
        usable = [code for code in usable if code.code_key not in excluded]
    profiled = usable
    if options.profile_commonest:
        commonest = set(_commonest(ctx, usable, options.profile_commonest))
        profiled = [code for code in usable if code.category in commonest]
    _write_features(ctx, profiled, _splits(options, system, codes), system)
    _write_diseases(ctx, options, system, codes, usable)
    _write_rules(ctx, options, calendar)


def _commonest(ctx: Context, codes: list[Code], count: int) -> list[str]:
    """Those of the codes' categories that the most persons of the registry have."""
    query = """SELECT category FROM store.diagnoses JOIN work.code_categories USING (code_key)
        WHERE category IN (SELECT unnest(?::VARCHAR[]))
        GROUP BY ALL ORDER BY count(DISTINCT person_key) DESC, category LIMIT ?"""
    return [name for (name,) in ctx.rows(query, [sorted({code.category for code in codes}), count])]


def _splits(options: Subgroups, system: str, codes: list[Code]) -> list[str]:
    """The codes that count apart from their category, longest first."""
    if options.split_codes and any(code.system != system for code in codes):
        raise UserError(
            "[subgroups] split_codes cannot be used with a crosswalk, which translates categories only: "
            "the split codes would mark the coding era. Remove the key."
        )
    splits = set()
    for entry in options.split_codes:
        span = parse_span(entry, system)
        if span is None or span.low != span.high or len(span.low) <= 3 + (system == "icd9" and span.low[0] == "E"):
            example = '["493.0", "493.2"]' if system == "icd9" else '["J45.0", "J45.1"]'
            raise UserError(
                f'[subgroups] split_codes: "{entry}" is no code below a category. List each one, as in {example}.'
            )
        splits.add(span.low)
    return sorted(splits, key=len, reverse=True)


def _write_features(ctx: Context, codes: list[Code], splits: list[str], system: str) -> None:
    """A code counts in the narrowest of its categories only: two that share a code would seem to go together."""
    sizes = Counter(code.category for code in codes)
    narrowest = {code.code_key: code for code in sorted(codes, key=lambda code: -sizes[code.category])}
    split = {code.category for code in narrowest.values() if code.code.startswith(tuple(splits))}
    rows = []
    for _, code in sorted(narrowest.items()):
        own = next(filter(code.code.startswith, splits), None)
        rows.append(
            {
                "code_key": code.code_key,
                "feature": own or code.category,
                "title": look_up(system, own, {})[1] if own else code.category_title,
                "split": code.category in split,
            }
        )
    ctx.write("settings.subgroup_features", rows)


def _write_diseases(ctx: Context, options: Subgroups, system: str, codes: list[Code], usable: list[Code]) -> None:
    titles = {code.category: code.category_title for code in codes}
    by_category = defaultdict(list)
    for code in codes:
        by_category[code.category].append(code.code_key)

    diseases: dict[str, tuple[str | None, list[int]]] = {}
    for entry in options.index_codes or []:
        name = entry if entry in by_category else index_name(entry)
        if entry not in ctx.study.codes and name in by_category:  # with a crosswalk, this finds both systems' codes
            diseases[name] = titles[name], by_category[name]
        else:
            keys = [member.code_key for member in members(ctx, entry, "[subgroups] index_codes")]
            span = None if entry in ctx.study.codes else parse_span(entry, system)
            title = look_up(system, span.low, {})[1] if span and span.low == span.high else None
            diseases[entry if entry in ctx.study.codes else name] = title, keys
    if options.cohort is not None:
        diseases[options.cohort] = None, []
        ctx.write(
            "settings.subgroup_entries",
            f"""SELECT cohort AS index_code, person_key, index_date, age AS stay_age
            FROM cohorts.members WHERE cohort = {literal(options.cohort)} AND entry = 1""",
        )
    if not diseases:
        diseases = {name: (titles[name], by_category[name]) for name in _commonest(ctx, usable, options.commonest)}

    ctx.write(
        "settings.subgroup_diseases",
        [{"index_code": name, "title": title or name} for name, (title, _) in diseases.items()],
    )
    ctx.write(
        "settings.subgroup_index_codes",
        [{"index_code": name, "code_key": key} for name, (_, keys) in diseases.items() for key in keys],
    )


def _write_rules(ctx: Context, options: Subgroups, calendar: str) -> None:
    """The steps' numbers are those that work.subgroup_candidates gives."""
    dated, last_day = calendar in ("shared", "shifted"), None
    diagnoses, deaths = (recorded(ctx, [([name], 0)], options.complete_registers) for name in ("diagnoses", "deaths"))
    for short in (short for short in (diagnoses, deaths) if short.short):
        ctx.note("subgroups", f"Since {short.why}, no time outside that counts. {short.remedy}")
    rules = ["Has the index disease"]
    if dated:
        start, end = options.index_start, options.index_end
        limits = " and ".join([f"on or after {start}"] * bool(start) + [f"before {end}"] * bool(end))
        rules.append(f"First record {limits or 'has a date'}")
        rules.append(f"Covered for {options.washout_months} months before it, or from birth")
    else:
        ctx.note("subgroups", "The source has no dates, so all of a person's diagnoses count, with no washout.")
    if calendar == "shared":
        query = "SELECT least(coalesce(data_end, (SELECT max(observed_to) FROM store.persons)), ?) FROM store.source"
        [(last_day,)] = ctx.rows(query, [diagnoses.last])
        rules.append(f"The data run for {options.window_months} months from it")
    ctx.write("settings.subgroup_rules", [{"step": step, "rule": rule} for step, rule in enumerate(rules, 1)])
    [(begin,)] = ctx.rows("SELECT greatest(first_record, ?) FROM work.extent", [diagnoses.first])
    known = {"last_day": last_day, "records_begin": begin, "last_death": deaths.last}
    ctx.write_settings("settings.subgroups", dated=dated, **known, **vars(ctx.study.source))
