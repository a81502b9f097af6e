"""The registry itself: its tables as read from the source, and their quality."""

from comorbase.analyses import Analysis

ANALYSIS = Analysis(
    "source",
    "the data",
    pages={"overview": "Overview and quality"},
    sizes={
        "rows kept": "SELECT source, sum(rows_kept) FROM quality.tables GROUP BY ALL",
        "rows rejected": "SELECT source, count(*) FROM quality.rejects GROUP BY ALL",
    },
)
