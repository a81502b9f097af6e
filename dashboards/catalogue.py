"""Every view and table, with its description, version, SQL and lineage."""

import pandas as pd
import streamlit as st

from comorbase.disclosure import exportable
from comorbase.panels import Query, Table
from comorbase.panels.rows import where
from comorbase.server import data
from comorbase.server import parts as ui
from comorbase.sqltext import literal

SQL = """SELECT column_name, data_type, comment, schema_name || '.' || table_name AS name
FROM duckdb_columns(){where} AND database_name = current_database()
ORDER BY column_index"""
COLUMNS = Table(
    Query("", by="name", sql=SQL, whole=True),
    "Columns",
    "A download holds the rows of the view, less what the disclosure filter takes out.",
    {"column_name": "Column", "data_type": "Type", "comment": "Meaning"},
)
INNER = ("work.", "store.", "settings.")


def one_view(name: str, views: pd.DataFrame) -> None:
    view = views.set_index("name").loc[name]
    ui.notice(name, *views["description"][views["name"] == name].dropna())
    rules = data.disclosure()
    ui.figures(
        {
            "Kind": view["kind"],
            "Version": view["version"],
            "Rows": view["rows"],
            "Made by the step": view["step"],
            "May be downloaded": not isinstance(rules, str) and name in exportable(rules),
        }
    )
    if view["kind"] != "macro":
        ui.show(COLUMNS.asking(view=name), name=name)
    upstream = data.query(f"SELECT unnest(upstream) AS name\nFROM meta.views{where(name=name)}\nORDER BY 1")
    downstream = data.query(f"SELECT name\nFROM meta.views\nWHERE list_contains(upstream, {literal(name)})\nORDER BY 1")
    sides = {"Made from": (upstream, "What it reads."), "Used by": (downstream, "What reads it.")}
    for column, (title, (rows, reading)) in zip(st.columns(2), sides.items(), strict=True):
        with column, ui.card(title, reading, rows):
            st.html(ui.catalogue_links(rows.frame["name"]) or ui.tag("p", "No other view.", "empty"))
    history = data.view("meta.view_history", "version DESC", name=name)
    with ui.card("Definition", "The version goes up whenever the SQL or the columns change.", history):
        versions = {
            row.version: f"Version {row.version}, from refresh {row.run_id}" for row in history.frame.itertuples()
        }
        sql = view["sql"]
        if len(versions) > 1:
            sql = history.frame.set_index("version")["sql"][ui.choose("Version", "version", versions)]
        if pd.isna(sql):
            ui.text("A Python step fills this table, so it has no SQL.")
        else:
            st.code(sql, "sql")


ui.heading(
    "Catalogue", "Every view and table of the warehouse. Query any of them with comorbase sql or a DuckDB client."
)
listed = data.query("SELECT name, kind, version, description, sql, step, rows\nFROM meta.views\nORDER BY name")
names = sorted(listed.frame["name"], key=lambda name: name.startswith(INNER))
if chosen := ui.search("View", "view", {name: name for name in names}, "Search by name", 480, clears="version"):
    one_view(chosen, listed.frame)
else:
    rows = listed.frame.set_index("name").loc[names].reset_index()
    for schema, part in rows.groupby(rows["name"].str.partition(".")[0], sort=False):
        lines = (
            f"<tr><td>{ui.catalogue_links([row.name])}</td>{ui.tag('td', row.kind)}{ui.tag('td', f'v{row.version}')}"
            f"{ui.tag('td', row.description or '')}</tr>"
            for row in part.fillna({"description": ""}).itertuples()
        )
        st.html(f'{ui.tag("h2", schema, "card")}<div class="lines views"><table>{"".join(lines)}</table></div>')
