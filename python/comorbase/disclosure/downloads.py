"""One table as a file of its own, which has to say what an export's other files would."""

from typing import Any

import pandas as pd

from comorbase.disclosure.filter import Protected
from comorbase.disclosure.notes import notes
from comorbase.disclosure.reading import protected
from comorbase.study.export import Export
from comorbase.warehouse.database import Connection

NOTE = "export_note"


def download(con: Connection, view: str, settings: Export, selection: dict[str, Any], stale: bool = False) -> bytes:
    """The protected rows, then a hidden row that stands for any that were left out, then the notes.

    The hidden row is there whether or not one was left out, since that would tell of somebody.
    """
    table = protected(con, view, settings, **selection)
    lines = [note.note for note in notes(con, stale, view)]
    left_out = f"rows with fewer than {settings.min_count} persons behind them, and results that may not leave"
    lines.insert(0, f"Left out, if there are any: {left_out}.")
    size = len(table.frame)
    frame = table.frame.reset_index(drop=True)
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(bool), "boolean")).reindex(range(size + len(lines)))
    hidden = table.hidden.reset_index(drop=True).reindex(frame.index, fill_value=False)
    hidden.loc[size] = True
    frame[NOTE], hidden[NOTE] = pd.Series(lines, frame.index[size:]), False
    return Protected(frame, hidden).csv()
