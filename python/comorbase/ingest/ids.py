"""Ids that a program has respelled, so that one person would be two, or two would be one."""

from collections.abc import Mapping

from comorbase.engine.context import Context
from comorbase.errors import UserError
from comorbase.ingest.accounts import ALWAYS_TOLERATED, USUAL_SHARE
from comorbase.ingest.opt_out import loosely
from comorbase.ingest.staged import Staged


def question_twins(ctx: Context, people: str) -> None:
    """With no list of persons to reject them, ids that one file holds as numbers would split each person in two."""
    [(twins, example, persons)] = ctx.rows(rf"""
        SELECT count(*), min((written.person_id, number.person_id)), (SELECT count(*) FROM {people})
        FROM (FROM {people} WHERE prefix(person_id, '0') OR suffix(person_id, '.0')) written
        JOIN {people} number ON number.person_id = regexp_extract(written.person_id, '^0*([0-9]+)(\.0)?$', 1)
        WHERE number.person_id <> written.person_id""")
    if twins < ALWAYS_TOLERATED:
        return
    message = (
        f'{twins:,} ids are written in two ways, such as "{example[0]}" and "{example[1]}", and each counts as two '
        "persons. Export the ids as text in every file, or pad them in a query, as in lpad(id, 7, '0'). If they "
        "are different persons, list them all in a persons file."
    )
    if twins > USUAL_SHARE * persons:
        raise UserError(message)
    ctx.note("persons", message)


def refuse_rounded(tables: Mapping[str, Staged], relation: str, column: str) -> None:
    pattern = r"[0-9][.,][0-9]+[eE]\+[0-9]+"
    rounded = f"contains({column}, '+') AND regexp_full_match({column}, '{pattern}')"
    query = f"SELECT {column} FROM {relation} WHERE {rounded} LIMIT 1"
    for (example,) in tables["diagnoses"].ask(query):
        label = next(staged.where(column) for staged in tables.values() if column in staged.columns)
        raise UserError(
            f'{label} has ids such as "{example}". They were stored as numbers and have lost digits, so that '
            "different ids may have become one. Export the column again as text."
        )


def question_strangers(staged: Staged, people: str) -> None:
    """A register of deaths or moves may cover more persons than the study, but it must not miss them by their ids."""
    [(strangers, near, rows)] = staged.ask(f"""
        SELECT count_if(person_key IS NULL),
            count_if(person_key IS NULL AND {loosely("person_id")} IN (SELECT {loosely("person_id")} FROM {people})),
            count(*)
        FROM (SELECT person_id FROM {staged.view} WHERE rule IS NULL) LEFT JOIN {people} USING (person_id)""")
    if rows and (near > USUAL_SHARE * (rows - strangers) or strangers == rows > ALWAYS_TOLERATED):
        alike = f", though {near:,} would be if leading zeros, case and punctuation were ignored" * bool(near)
        raise UserError(
            f"{staged.where('person_id')}: {strangers:,} of its {rows:,} ids are in no other table{alike}. "
            "Check that it is the same id, and export it as text in every file."
        )
