"""Fill the tables that describe the data's codes."""

from comorbase.codes.categories import dagger_pairs, place
from comorbase.codes.crosswalk import read_crosswalk
from comorbase.codes.lists import Resolver
from comorbase.codes.patterns import CodeSet
from comorbase.codes.spec import LIST_SYSTEMS, CodeTable
from comorbase.codes.tables import read_titles
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.errors import UserError


@step(
    "codes.outline",
    reads="store.codes store.source",
    writes="codes.categories codes.dagger_pairs",
    keys="study.source.titles",
)
def write_categories(ctx: Context) -> None:
    own = read_titles(titles) if (titles := ctx.study.source.titles) else {}
    pairs = ctx.rows(
        "SELECT DISTINCT coalesce((SELECT any_value(analysis_system) FROM store.source), system), analysis_category "
        "FROM store.codes WHERE analysis_category IS NOT NULL ORDER BY ALL"
    )
    categories = [place(system, category) for system, category in pairs]
    ctx.write("codes.categories", [row._asdict() | {"title": own.get(row[:2], row.title)} for row in categories])
    if {system for system, _ in pairs} == {"icd10"}:
        ctx.write("codes.dagger_pairs", [{"dagger": dagger, "asterisk": star} for dagger, star in dagger_pairs()])


@step("codes.translate", reads="store.codes", writes="work.codes_translations", keys="study.source.crosswalk")
def write_translations(ctx: Context) -> None:
    if (crosswalk := ctx.study.source.crosswalk) is None:
        return
    gem = read_crosswalk(crosswalk)
    codes = ctx.rows("SELECT code_key, code FROM store.codes WHERE system = 'icd9' ORDER BY code_key")
    found = {key: gem.translate(code) for key, code in codes}
    rows = [{"code_key": key, "status": to.status, "candidates": " ".join(to.candidates)} for key, to in found.items()]
    ctx.write("work.codes_translations", rows)
    ambiguous, unmapped = (sum(to.status == status for to in found.values()) for status in ("ambiguous", "unmapped"))
    if ambiguous or unmapped:
        ctx.note(
            "codes",
            f"Of {len(codes):,} ICD-9 codes, {ambiguous:,} could go to several ICD-10 categories and {unmapped:,} go "
            "to none. Phenotypes and subgroups leave out the latter. See codes.crosswalk.",
        )


def _readings(ctx: Context, name: str, systems: list[str], has_procedures: bool) -> dict[str, CodeSet]:
    """A named list in each system where it can be read. A plain list may be meant for drugs or procedures."""
    spec = ctx.study.codes[name]
    tried = [*systems, *(system for system in LIST_SYSTEMS if system not in systems)]
    sets, faults = {}, []
    for system in tried:
        resolver = Resolver(system, ctx.study.codes, len(systems) > 1)
        try:
            found = resolver.resolve(name, "[codes]")
        except UserError as fault:
            if isinstance(spec, CodeTable) and (getattr(spec, system) or spec.system == system):
                raise
            faults.append(fault)
            continue
        # Almost any text is a well-formed procedure code.
        if system != "procedure" or has_procedures or not resolver.plain:
            sets[system] = found
    if not sets:
        raise faults[0]
    return sets


@step("codes.resolve", reads="store.codes store.procedures", writes="work.codes_members", keys="study.codes")
def write_lists(ctx: Context) -> None:
    """Check every named list, used or not, and record which of the data's diagnoses it holds."""
    codes = ctx.rows("SELECT code_key, system, code FROM store.codes ORDER BY code_key")
    systems = sorted({system for _, system, _ in codes})
    has_procedures = bool(ctx.rows("SELECT 1 FROM store.procedures LIMIT 1"))
    for name in ctx.study.codes:
        sets = _readings(ctx, name, systems, has_procedures)
        held = [key for key, system, code in codes if system in sets and sets[system].holds(code)]
        ctx.write("work.codes_members", [{"list": name, "code_key": key} for key in held])
