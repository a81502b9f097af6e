"""One row for each person or stay, from rows that repeat it, complete it or are its episodes."""

import numpy as np

from comorbase.ingest.deliveries import question_conflicts
from comorbase.ingest.staged import Staged
from comorbase.readers.rules import EPISODE, REPEATED
from comorbase.study.tables import IDS

_OF_EPISODES = {"start_date": "min", "end_date": "max", "died": "max"}


def merge_repeats(staged: Staged) -> None:
    """The fullest row is kept, whatever the order, and its gaps are filled from the others.

    Of a stay's episodes the first is kept, with the last one's end.
    """
    rules, key = staged.intake.rules, IDS[staged.table]
    twice = f"SELECT 1 FROM {staged.view} WHERE rule IS NULL GROUP BY {key} HAVING count(*) > 1 LIMIT 1"
    if staged.intake.ctx.on_spark and not staged.ask(twice):
        return
    # Sorting the hashes takes a fifth of the time that grouping by them does.
    [hashes] = staged.intake.ctx.arrays(f"SELECT hash({key}) FROM {staged.view} WHERE rule IS NULL").values()
    hashes.sort()
    if not len(found := np.unique(hashes[1:][hashes[1:] == hashes[:-1]])):
        return
    repeated = staged.intake.name(staged.table)
    staged.intake.ctx.scratch(repeated, {"id": found})
    columns = [*staged.columns, *staged.extras]
    gaps = " + ".join(f"({column} IS NULL)::INTEGER" for column in columns)
    order = f"{gaps}, {', '.join(columns)}, row_id"
    values = {
        column: f"(first_value(CASE WHEN {column.removesuffix('_guess')} IS NOT NULL THEN [{column}] END IGNORE NULLS) "
        "OVER same)[1]"
        for column in (*columns, *sorted(staged.carried))
        if column != key and not column.startswith("mend_")
    }

    def agree(*compared: str) -> str:
        return " AND ".join(["true", *(f"({c} IS NULL OR {c} = {values[c]})" for c in compared if c in values)])

    fates = f"WHEN {agree(*columns)} THEN {rules.drop(REPEATED)}"
    if episodic := [layout.holds for layout in staged.layouts or [staged] if layout.section.episodes]:
        is_episode = f"({' OR '.join(episodic)})"
        order = f"CASE WHEN {is_episode} THEN (start_date, sequence, end_date) END, {order}"
        fates = f"WHEN {is_episode} AND {agree('person_id')} THEN {rules.drop(EPISODE)} {fates}"
        whole = {c: f"{how}({c}) FILTER ({is_episode}) OVER same" for c, how in _OF_EPISODES.items() if c in values}
        values |= {column: f"coalesce({sql}, {values[column]})" for column, sql in whole.items()}
    conflict = rules.reject(f"another row has this {key} with other values")
    verdict = f"CASE WHEN row_number() OVER same = 1 THEN NULL {fates} ELSE {conflict} END"
    fate = ["row_id", "first_value(row_id) OVER same AS other", f"{verdict} AS rule"]
    merged = staged.intake.stored(
        staged.table,
        f"""SELECT {", ".join([*fate, *(f"{sql} AS {c}" for c, sql in values.items())])}
        FROM (FROM {staged.view} SEMI JOIN {repeated} ON id = hash({key}) WHERE rule IS NULL)
        WINDOW same AS (
            PARTITION BY {key} ORDER BY {order} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)""",
    )
    question_conflicts(staged, f"(FROM {merged} WHERE rule = {conflict})")
    replaced = [f"CASE WHEN m.row_id IS NULL THEN t.{c} ELSE m.{c} END AS {c}" for c in ("rule", *values)]
    staged.select(
        f"SELECT t.* REPLACE ({', '.join(replaced)}) FROM {staged.view} t LEFT JOIN {merged} m USING (row_id)"
    )
