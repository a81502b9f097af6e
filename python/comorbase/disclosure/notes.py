"""What a reader must know about the results: that they are out of date, or may not mean what they seem to."""

from typing import NamedTuple

from comorbase import analyses
from comorbase.disclosure.filter import HIDDEN
from comorbase.disclosure.texts import without_data
from comorbase.engine.edits import edited_since_refresh
from comorbase.engine.provenance import HELD_SECTIONS, listed
from comorbase.study.export import Export
from comorbase.warehouse.connection import ALIAS
from comorbase.warehouse.database import Connection

EVERYTHING = "all results"
STALE = (
    "The warehouse was stale when this file was made: the study, its data or comorbase had changed since the last "
    "refresh. The results are those of that refresh. `comorbase status` says what changed."
)


class Note(NamedTuple):
    about: str
    """An analysis's title, or EVERYTHING."""
    note: str


def notes(con: Connection, stale: bool, view: str = "") -> list[Note]:
    """The notes that may leave; with a view, those that bear on it.

    A refresh's notes can quote the data, and that one is there at all can tell of a person. So only those leave that
    hold a phrase from NOTES in an analysis's disclosure.py, and they lose their numbers and quoted text.
    """
    found = [Note(EVERYTHING, STALE)] * stale
    if held := listed(f"[{section}]" for (section,) in con.execute(HELD_SECTIONS).fetchall()):
        found.append(Note(EVERYTHING, f"The last refresh held back the changes to {held}, whose results are older."))
    if edited := ", ".join(edited_since_refresh(con, ALIAS)):
        remedy = "The methods do not describe what comes from them. A refresh restores them."
        found.append(Note(EVERYTHING, f"Edited by hand after the refresh: {edited}. {remedy}"))
    messages = [message for (message,) in con.execute("SELECT message FROM meta.notes ORDER BY ALL").fetchall()]
    for analysis, module in analyses.parts("disclosure"):
        if analysis.always or not view or view in module.VIEWS:
            phrases = getattr(module, "NOTES", ())
            own = (message for message in messages if any(phrase in message for phrase in phrases))
            found += [Note(analysis.title, without_data(message)) for message in own]
    return list(dict.fromkeys(found))


def rules_note(rules: Export) -> Note:
    return Note(
        EVERYTHING,
        f"Counts under {rules.min_count}, zero included, are shown as {HIDDEN}, and so is what rests on them. A row "
        f"whose name comes from the data is left out unless {rules.min_count} persons are behind it. Other counts are "
        f"rounded to a multiple of {rules.round_to}, so parts may not add up to their total. P- and q-values are "
        "rounded up.",
    )
