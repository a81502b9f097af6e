"""One table from several layouts, each of which has been read by its own section of the study."""

from collections.abc import Sequence

from comorbase.ingest.staged import Staged


def _raw(layout: Staged) -> str:
    shown = ", ".join(f"{sql} AS {column}" for column, sql in layout.shown.items())
    return f"SELECT _row, row_id, {layout.origin} AS origin, {shown} FROM {layout.raw}"


def combined(layouts: Sequence[Staged]) -> Staged:
    """The layouts' typed rows, stacked. A column that one of them lacks is null in its rows."""
    first, *others = layouts
    if not others:
        return first
    whole = Staged(first.intake, first.table, first.section, layouts=list(layouts))
    whole.select(" UNION ALL BY NAME ".join(map(_raw, layouts)))
    whole.raw = whole.view
    whole.select(" UNION ALL BY NAME ".join(f"SELECT * FROM {layout.view}" for layout in layouts))
    for layout in layouts:
        for column in layout.columns:
            names = (each.columns[column] for each in layouts if column in each.columns)
            whole.columns[column] = "; ".join(dict.fromkeys(names))
        whole.shown |= {column: column for column in layout.shown}
        whole.extras = layout.extras | whole.extras
        whole.carried |= layout.carried
        whole.deliveries += layout.deliveries
        whole.inputs += layout.inputs or layout.files
        whole.asked += layout.asked
        whole.rows += layout.rows
    return whole
