"""Drop every row of the persons who have opted out, before anything is learnt from it."""

from comorbase.engine.opt_outs import read_list
from comorbase.errors import UserError
from comorbase.ingest.staged import Intake, Staged
from comorbase.readers.rules import OPT_OUT_LIST, OPTED_OUT

OWNER = "opt_out"


def _read_ids(intake: Intake) -> str:
    ids = intake.name(OWNER)
    files = read_list(intake.reader, intake.source, ids, intake.locator.name)
    intake.ctx.write("quality.files", [{"source": OPT_OUT_LIST, "file": f, "rows": rows} for f, rows in files.items()])
    return ids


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
    if near:  # with no example, since a failure's message is kept and the pages show it
        raise UserError(
            f"{intake.source.opt_out}, the list of [source] opt_out, has {near:,} ids that match a person only if "
            "leading zeros, case, punctuation or number formats are ignored. Write the ids exactly as the registry "
            "does, one on each line."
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
