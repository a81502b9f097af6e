"""What was loaded, and what was not."""

from typing import Any

from comorbase.analyses.registry import charts
from comorbase.panels import Chart, Query, Rows, Table

_RULES = {"source": "Table", "action": "Action", "rule": "Rule", "rows": "Rows"}
_CATEGORIES = """(
    SELECT code_key, category FROM work.code_categories
    UNION ALL  -- a warehouse of 0.2.0 has only these
    SELECT code_key, analysis_category FROM store.codes
    WHERE analysis_category IS NOT NULL AND NOT EXISTS (FROM work.code_categories)
)"""
_DIAGNOSES = f"store.diagnoses JOIN {_CATEGORIES} USING (code_key)"
_CODES = f"""SELECT counted_as AS category, code, title, count(DISTINCT person_key) AS persons, count(*) AS diagnoses
FROM (SELECT category AS counted_as, code_key, person_key FROM {_DIAGNOSES} {{where}})
JOIN store.codes USING (code_key)
GROUP BY ALL ORDER BY persons DESC, code"""
_PERSONS_WITH = f"""SELECT count(DISTINCT person_key) AS "Persons with it",
    (SELECT count(*) FROM store.persons) AS "Of persons in the registry", count(*) AS "Diagnoses"
FROM {_DIAGNOSES} {{where}}"""


def _through_queries(rows: Rows) -> dict[str, Any]:
    names = rows.frame["read_from"].astype("string")
    names = names.mask(rows.frame["source"].isin(rows.beside(QUERIES)["source"]), "the query's " + names)
    return {"read_from": names.fillna("not given")}


RECORDED = Query("", sql=f"SELECT DISTINCT category FROM {_CATEGORIES} ORDER BY 1")
COMMONEST = Query("", sql=f"SELECT category FROM {_DIAGNOSES} GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 20")
PERSONS_WITH = Query("", by="category", sql=_PERSONS_WITH, whole=True)
LOADED = Table(
    Query("quality.tables", order="rows_read DESC, source"),
    "Rows read and kept",
    "Every row that was read is kept, rejected as faulty, or dropped by a named rule. A wide row gives several "
    "records.",
    {"source": "Table", "rows_read": "Rows read", "rows_kept": "Kept", "rows_rejected": "Rejected"}
    | {"rows_dropped": "Dropped", "repairs": "Repairs", "records": "Records"},
)
YEARS = Chart(
    Query("quality.years"),
    "Rows by year",
    "A ring marks a year in which the rows per day rose or fell sharply: often a change in coding or coverage "
    "rather than in disease.",
    charts.years,
)
RULES = Table(
    Query("quality.rules", order="rows DESC, source, rule"),
    "Rejected, dropped and repaired",
    "What each rule did to how many rows.",
    _RULES,
    empty="Every row was kept as it came.",
)
REJECTS = Table(
    Query("quality.rejects", sql="SELECT source, file, line, reason\nFROM quality.rejects\nORDER BY ALL LIMIT 1000"),
    "Where the rejected rows are",
    "At most the first 1,000. The view quality.rejects has them all, with their content.",
    {"source": "Table", "file": "File", "line": "Line:.0f", "reason": "Reason"},
)
UNKNOWN_CODES = Table(
    Query("quality.unknown_codes", order="rows DESC, code"),
    "Unknown codes",
    "Diagnosis codes that the catalogue lacks. Many of them suggest a national variant or the wrong system.",
    {"system": "System", "code": "Code", "category": "Counted under", "rows": "Rows", "persons": "Persons"},
    empty="Every code is known.",
)
OUTSIDE_LIFE = Table(
    Query("quality.outside_life", order="rows DESC, source, rule"),
    "Events outside a life",
    "Rows dated before a birth or after a death.",
    _RULES,
)
OUTSIDE_COVERAGE = Table(
    Query("quality.outside_coverage"),
    "Events outside coverage",
    "Rows dated when the registry did not cover the person.",
    {"source": "Table", "rows": "Rows", "persons": "Persons"},
)
FILES = Table(
    Query("quality.files"),
    "Files",
    "The files that each table was read from.",
    {"source": "Table", "file": "File", "rows": "Rows"},
)
COLUMNS = Table(
    Query("quality.columns"),
    "Columns",
    "Which column each of ours came from. Where a query or a preset reads the files, it is a column of that query.",
    {"source": "Table", "name": "Column", "read_from": "Read from"},
    derive=_through_queries,
)
QUERIES = Table(
    Query("quality.queries"),
    "Queries",
    "How your files' columns became those of each query.",
    {"source": "Table", "query": "Query"},
)
CODES = Table(
    Query("work.code_categories", by="category", sql=_CODES, whole=True),
    "Its codes",
    "Every code that counts as {category}, at any time. A person may have several.",
    {"code": "Code", "title": "Title", "persons": "Persons", "diagnoses": "Diagnoses"},
)
REFRESHES = Table(
    Query("meta.runs", sql="SELECT run_id, finished, seconds\nFROM meta.runs\nORDER BY run_id DESC"),
    "Refreshes",
    "Every refresh that changed this warehouse, the latest first.",
    {"run_id": "Refresh:.0f", "finished": "Finished (UTC)", "seconds": "Seconds:,.1f"},
)
STEPS = Table(
    Query(
        "meta.steps", sql="SELECT step, run_id, seconds, skipped\nFROM meta.steps\nORDER BY skipped, seconds DESC, step"
    ),
    "Steps",
    "Skipped steps first, then the slowest.",
    {"step": "Step", "run_id": "Last ran in:.0f", "seconds": "Seconds:.2f", "skipped": "Skipped because"},
)
