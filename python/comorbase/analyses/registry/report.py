"""The report's section on the data."""

from comorbase.charts import basic
from comorbase.report.page import Material, Page


def write(page: Page, data: Material) -> None:
    page.heading(2, "Data")
    page.table(
        "What was loaded",
        data.tables["quality.tables"],
        {
            "source": "Table",
            "rows_read": "Rows read",
            "rows_kept": "Kept",
            "rows_rejected": "Rejected",
            "rows_dropped": "Dropped",
        },
        "A rejected row is faulty. A dropped one was left out by a rule.",
        "quality.tables",
    )
    columns = {"source": "Table", "action": "Action", "rule": "Rule", "rows": "Rows"}
    page.table("Rows rejected, dropped or repaired", data.tables["quality.rules"], columns, view="quality.rules")
    if len(years := data("quality.years")):
        page.figure(
            "Rows by year",
            basic.lines(years, "year", "rows", "", "Rows kept", "source", markers=True).update_yaxes(
                rangemode="tozero"
            ),
            "A sudden step usually means a change in coding or coverage, not in disease.",
            "quality.years",
        )
