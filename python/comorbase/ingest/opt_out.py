"""Drop every row of the persons who have opted out, before anything is learnt from it."""

from comorbase.errors import UserError
from comorbase.ingest.staged import Intake, Staged
from comorbase.readers import paths
from comorbase.readers.rules import OPT_OUT_LIST, OPTED_OUT
from comorbase.sqltext import literal
from comorbase.study.tables import TABLES

OWNER = "opt_out"


def _read_ids(intake: Intake) -> str:
    source = intake.source
    assert source.opt_out is not None
    mapped = [layout.columns.get("person_id") for table in TABLES for layout in source.layouts(table)]
    names = list(dict.fromkeys(["person_id", *(name for name in mapped if name and isinstance(name, str))]))
    parts = []
    for path in paths.files_of(source.opt_out):
        file = intake.reader.open(path, names, name=intake.locator.name(path), encoding=intake.locator.encoding(path))
        named = [place for name in names for place in file.match(name)]
        if not named and len(file.columns) > 1:
            file.need("person_id", "[source] opt_out needs the column")
        if not named:  # a bare list has no header, so its first line is an id too
            parts.append(f"SELECT {literal(file.columns[0])} AS id")
        name = intake.name(OWNER)
        file.load(name, {"id": file.value(named[0] if named else 0)})
        file.refuse_malformed(name)
        intake.ctx.write(
            "quality.files", [{"source": OPT_OUT_LIST, "file": file.name, "rows": file.rows + (not named)}]
        )
        parts.append(f"SELECT id FROM {name} WHERE id IS NOT NULL")
    return intake.stored(OWNER, f"SELECT DISTINCT id FROM ({' UNION ALL '.join(parts)})")


def loosely(column: str) -> str:
    """SQL for an id without what spreadsheets and typists change: case, leading zeros, signs, and a further cell."""
    first_cell = rf"regexp_extract(upper({column}), '[^;,|\t]+')"
    return rf"ltrim(regexp_replace({first_cell}, '\.0$|[^\pL\pN]', '', 'g'), '0')"


def _refuse_near_misses(intake: Intake, ids: str, tables: list[Staged]) -> None:
    """An id that a spreadsheet has respelled would leave its person in the warehouse."""
    everyone = " UNION ".join(f"SELECT DISTINCT person_id FROM {staged.view}" for staged in tables)

    [(near, matched, listed)] = intake.ctx.rows(f"""
        WITH everyone AS ({everyone}), unmatched AS (SELECT id FROM {ids} ANTI JOIN everyone ON id = person_id)
        SELECT count(*), (SELECT count(*) FROM {ids} SEMI JOIN everyone ON id = person_id), (SELECT count(*) FROM {ids})
        FROM unmatched
        WHERE {loosely("id")} IN (SELECT {loosely("person_id")} FROM everyone ANTI JOIN {ids} ON id = person_id)
            OR regexp_full_match(id, '[0-9][.,][0-9]+E\\+[0-9]+')""")
    if near:
        raise UserError(
            f"[source] opt_out has {near:,} ids that match a person only if leading zeros, case, punctuation or number "
            "formats are ignored. Write the ids exactly as the registry does, one on each line."
        )
    if listed and not matched:
        intake.ctx.note("persons", f"None of the {listed:,} ids of opt_out is in the data. Are they of the same kind?")


def drop_opted_out(intake: Intake, tables: list[Staged]) -> None:
    ids, rule = _read_ids(intake), intake.rules.drop(OPTED_OUT)
    with_person = [staged for staged in tables if "person_id" in staged.columns]
    if not with_person:
        return
    _refuse_near_misses(intake, ids, with_person)
    owners = [f"SELECT person_id, stay_id FROM {s.view}" for s in with_person if "stay_id" in s.columns]
    their_stays = intake.stored(
        OWNER,
        f"SELECT DISTINCT stay_id AS id FROM ({' UNION ALL '.join(owners)}) SEMI JOIN {ids} ON id = person_id"
        if owners
        else "SELECT NULL::VARCHAR AS id",
    )
    for staged in tables:
        person = "t.person_id" if "person_id" in staged.columns else "NULL::VARCHAR"
        theirs, joins = "persons.id IS NOT NULL", f"LEFT JOIN {ids} persons ON persons.id = {person}"
        if "stay_id" in staged.columns:
            theirs += f" OR ({person} IS NULL AND stays.id IS NOT NULL)"
            joins += f" LEFT JOIN {their_stays} stays ON stays.id = t.stay_id"
        staged.apply(f"CASE WHEN {theirs} THEN {rule} END", joins, overrule=True)
    intake.opted_out = ids, their_stays
