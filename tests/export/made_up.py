"""A warehouse of made-up results: every view that an export reads, as an empty table unless its rows are given."""

import io
from contextlib import contextmanager

import duckdb
import pandas as pd

from comorbase.disclosure import protected, protected_tables
from comorbase.engine.graph import in_order
from comorbase.engine.steps import Step
from comorbase.modeling.catalog import catalog
from comorbase.study.export import Export

DEFAULT = Export()
READ = {"work.risk_tests", "store.diagnoses", "store.codes", "store.persons"}
PREPARED = [name for name, relation in catalog().items() if relation.origin.endswith("/exports.py")]


@contextmanager
def warehouse(**tables):
    """Tables are named as schema__view."""
    with duckdb.connect() as con:
        for name, relation in catalog().items():
            if relation.columns and (name in READ or relation.schema not in ("work", "store", "settings")):
                columns = ", ".join(f'"{column.name}" {column.type}' for column in relation.columns)
                con.execute(f"CREATE SCHEMA IF NOT EXISTS {relation.schema}; CREATE TABLE {name} ({columns})")
        for step in in_order([Step.of(catalog()[name]) for name in PREPARED]):
            con.execute(f"CREATE VIEW {step.name} AS {step.relation.sql}")
        for name, rows in tables.items():
            con.register("given", pd.DataFrame(rows))
            con.execute(f"INSERT INTO {name.replace('__', '.')} BY NAME FROM given")
        yield con


def shown(view, **tables):
    with warehouse(**tables) as con:
        return protected(con, view, DEFAULT).frame


def exported_tables(con):
    """As exported.tables reads them from a folder."""
    files = {
        view: io.BytesIO(table.csv()) for view, table in protected_tables(con, DEFAULT).items() if len(table.frame)
    }
    return {view: pd.read_csv(file, dtype=str, keep_default_na=False) for view, file in files.items()}
