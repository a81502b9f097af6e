"""Fill the tables that describe the data's codes."""

from collections import Counter, defaultdict
from pathlib import Path

from comorbase.codes.categories import Category, dagger_pairs, place
from comorbase.codes.crosswalk import read_crosswalk
from comorbase.codes.groupings import one_word, read_grouping
from comorbase.codes.lists import Resolver
from comorbase.codes.patterns import CodeSet
from comorbase.codes.spec import LIST_SYSTEMS, CodeTable
from comorbase.codes.systems import TITLES
from comorbase.codes.tables import read_titles
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.errors import UserError

MISCODED = 0.01
"""The share of the other sex among a group's diagnoses up to which they pass for slips, as under an ICD category."""


def _of_both_sexes(ctx: Context, sexes: dict[str, str], held: dict[int, set[str]]) -> set[str]:
    """The groups that are defined for one sex, but whose codes are also given to the other, as N62 is to men."""
    keys = [key for key, names in held.items() if not names.isdisjoint(sexes)]
    query = """SELECT code_key, sex, count(*) FROM store.diagnoses JOIN store.persons USING (person_key)
        WHERE code_key IN (SELECT unnest(?::INT[])) AND sex IN ('F', 'M') GROUP BY ALL"""
    records: dict[str, Counter[bool]] = defaultdict(Counter)
    for key, sex, count in ctx.rows(query, [keys]) if keys else ():
        for name in held[key] & sexes.keys():
            records[name][sex == sexes[name]] += count
    return {name for name, fitting in records.items() if fitting[False] > MISCODED * fitting.total()}


def _write_groups(ctx: Context, path: Path) -> None:
    """A group stands in the chapter that its file gives, or else in the block and chapter of most of its codes."""
    grouping = read_grouping(path)
    codes = ctx.rows("SELECT code_key, system, code, category FROM store.codes ORDER BY code_key")
    systems = sorted({system for _, system, _, _ in codes})
    for system in (system for system in systems if system not in grouping.systems):
        raise UserError(
            f"[source] grouping: {path.name} has no {TITLES[system]} codes, but the data do, and those records would "
            "be missed. Use groups that cover both systems, or read one system only."
        )
    found = {own: grouping.groups_of(own, [code for _, system, code, _ in codes if system == own]) for own in systems}
    if mixed := _of_both_sexes(ctx, grouping.sexes, {key: found[own][code] for key, own, code, _ in codes}):
        found = {own: {code: names - mixed for code, names in found[own].items()} for own in found}
        ctx.note(
            "codes",
            f"These groups are left out, since {path.name} defines each for one sex, but over {MISCODED:.0%} of its "
            f"diagnoses are the other's: {', '.join(sorted(mixed))}. To count both sexes, write Both as its sex there.",
        )
    rows = [{"code_key": key, "category": name} for key, own, code, _ in codes for name in sorted(found[own][code])]
    if codes and not rows:
        raise UserError(f"[source] grouping: no code of the data lies in a group of {path.name}.")
    ctx.write("work.codes_groups", rows)
    places: dict[str, list[Category]] = defaultdict(list)
    for _, system, code, category in codes:
        for name in found[system][code]:
            places[name].append(place(system, category))
    categories = []
    for name, held in sorted(places.items()):
        group = grouping.groups[name]
        [(block, _)] = Counter(own.block for own in held if own.system == held[0].system).most_common(1)
        row = next(own for own in held if own.block == block)
        if chapter := group.chapter:
            short = one_word(chapter)
            row = row._replace(block=short, block_title=chapter, chapter=short, chapter_title=chapter)
        o_to_z = 2 * sum(own.o_to_z for own in held) > len(held)
        categories.append(row._replace(system=systems[0], category=name, title=group.title, o_to_z=o_to_z)._asdict())
    ctx.write("codes.categories", categories)
    if left := sum(not found[system][code] for _, system, code, _ in codes):
        ctx.note("codes", f"Of {len(codes):,} codes, {left:,} lie in no group of {path.name}, and so in no category.")


@step(
    "codes.outline",
    reads="store.codes store.source store.diagnoses store.persons",
    writes="codes.categories codes.dagger_pairs work.codes_groups",
    keys="study.source.titles study.source.grouping",
)
def write_categories(ctx: Context) -> None:
    if ctx.study.source.grouping:
        _write_groups(ctx, ctx.study.source.grouping)
        return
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
