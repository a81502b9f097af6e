"""Every public view says how it is protected, or that it never leaves."""

import ast
import io
import re
from pathlib import Path

import pandas as pd
import pytest
from exported import INTERNAL_SCHEMAS

import comorbase
from comorbase import analyses
from comorbase.disclosure import protect
from comorbase.disclosure.declarations import declarations
from comorbase.disclosure.reading import IDENTIFIERS
from comorbase.disclosure.rules import Count, Protection, Rest
from comorbase.modeling.catalog import catalog
from comorbase.study.export import Export

PUBLIC = {name: relation for name, relation in catalog().items() if relation.schema not in INTERNAL_SCHEMAS}
EXPORTED = sorted(name for name, declared in declarations().items() if isinstance(declared, Protection))
RELEASED = {"overstates rates and risks", "Those who stayed well drop out"}
"""Notes that a warehouse of 0.2.0 may hold."""


def test_every_public_view_is_declared():
    assert sorted(set(PUBLIC) - set(declarations())) == [], "add these to their analysis's disclosure.py"


def test_nothing_internal_is_declared():
    assert [name for name in declarations() if name.partition(".")[0] in INTERNAL_SCHEMAS] == []


def test_every_prepared_view_belongs_to_a_declaration():
    """A misspelt one would be passed over, and the whole view exported."""
    prepared = {name for name in catalog() if name.startswith("work.export_")}
    assert prepared and prepared <= {f"work.export_{view.replace('.', '_')}" for view in EXPORTED}


@pytest.mark.parametrize("view", EXPORTED)
def test_an_export_holds_no_identifier_date_or_unprotected_count(view):
    protection = declarations()[view]
    assert not set(protection.columns) & set(IDENTIFIERS)
    assert len(set(protection.columns)) == len(protection.columns)
    if view not in PUBLIC:
        assert f"work.export_{view.replace('.', '_')}" in catalog() and protection.description
        return
    for column in PUBLIC[view].columns:
        assert column.name not in IDENTIFIERS
        if column.name in protection.columns:
            assert not re.match("DATE|TIME", column.type)
        counts_people = re.match(
            r"(\w+ ){0,2}(persons|entries|instances|deaths|women)\b", column.comment, re.IGNORECASE
        )
        if counts_people and "INT" in column.type:
            assert column.name not in protection.columns or isinstance(protection.rule_of(column.name), Count | Rest)


def test_every_note_that_may_leave_is_one_that_a_step_gives():
    """A note that was reworded would stay behind without a word."""
    files = [path for path in Path(comorbase.__file__).parent.rglob("*.py") if path.name != "disclosure.py"]
    nodes = (node for path in files for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    texts = "\n".join(node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    phrases = [phrase for _, module in analyses.parts("disclosure") for phrase in getattr(module, "NOTES", ())]
    assert phrases and [phrase for phrase in phrases if phrase not in texts and phrase not in RELEASED] == []


def test_the_view_worked_through_in_the_docs_leaves_as_they_say():
    section = (Path(__file__).parents[2] / "docs/export.md").read_text(encoding="utf-8").split("## Declaring")[1]
    exact, shown = (
        re.sub(r"^\||\|$| ", "", table, flags=re.MULTILINE).replace("|", ",")
        for table in re.findall(r"^\| region.*\n(?:\|.*\n)+", re.sub(r"\|-.*\n", "", section), re.MULTILINE)
    )
    code = {}
    exec(re.search(r"```python\n(.*?)```", section, re.DOTALL)[1], code)
    assert protect(pd.read_csv(io.StringIO(exact)), code["BY_REGION"], Export()).csv().decode("utf-8-sig") == shown
