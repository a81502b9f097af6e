"""A panel is a query, a chart or table, a title and a caption. Each analysis defines its own once, in `panels.py`.

The dashboards draw them from exact rows, and the report from protected rows.
"""

from comorbase.panels.kinds import Chart, Panel, Table, attrition, defined, every
from comorbase.panels.rows import Exact, Query, Rows, Source

__all__ = ["Chart", "Exact", "Panel", "Query", "Rows", "Source", "Table", "attrition", "defined", "every"]
