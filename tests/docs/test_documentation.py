"""The manual says what the product does."""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
from tools import example, reference

import comorbase
from comorbase.modeling.catalog import catalog
from support import command

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, *languages):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```({'|'.join(languages)})\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def test_the_reference_pages_are_current():
    for path, text in reference.pages().items():
        assert path.read_text(encoding="utf-8") == text, "run: python run.py generate"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_toml_is_toml(page):
    text = page.read_text(encoding="utf-8")
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    for block in re.findall(r"^```toml\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        assert tomllib.loads(block)


def test_the_worked_queries_give_rows(demo):
    con = comorbase.connect(demo)
    for _, query in blocks("sql.md", "sql"):
        assert con.execute(query).fetchall(), query


def test_the_example_warehouse_is_small_and_has_the_current_views():
    assert example.PATH.stat().st_size < 5_000_000
    con = comorbase.connect(example.PATH)
    held = {name: rest for name, *rest in con.execute("SELECT name, version, sql FROM meta.views").fetchall()}
    for name, relation in catalog().items():
        assert held.get(name) == [relation.version, relation.sql or None], "run: python run.py generate"
    for _, query in blocks("sql.md", "sql"):
        con.execute(query).fetchall()


def test_the_tutorial(shared, tmp_path):
    shutil.copytree(shared / "mimic_iv_demo", tmp_path / "mimic")
    for language, text in blocks("tutorial.md", "console", "toml"):
        if language == "toml":
            with (tmp_path / "study.toml").open("a", encoding="utf-8") as study:
                study.write("\n" + text)
            continue
        for line in text.splitlines():
            done = command(*shlex.split(line)[1:], cwd=tmp_path)
            assert done.returncode == 0, (line, done.stderr)
    counts = "SELECT (SELECT count(*) FROM core.diagnoses), count(*) FROM 'failure.parquet'"
    assert command("sql", counts, cwd=tmp_path).stdout.splitlines()[1] == "4506,24"
