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
    assert example.PATH.stat().st_size < 8_000_000
    con = comorbase.connect(example.PATH)
    held = {name: rest for name, *rest in con.execute("SELECT name, version, sql FROM meta.views").fetchall()}
    for name, relation in catalog().items():
        assert held.get(name) == [relation.version, relation.sql or None], "run: python run.py generate"
    for _, query in blocks("sql.md", "sql"):
        con.execute(query).fetchall()


def follow(page, folder):
    for language, text in blocks(page, "console", "toml"):
        if language == "toml":
            with (folder / "study.toml").open("a", encoding="utf-8") as study:
                study.write("\n" + text)
            continue
        for line in text.splitlines():
            done = command(*shlex.split(line)[1:], cwd=folder)
            assert done.returncode == 0, (line, done.stderr)


def test_the_tutorial(shared, tmp_path):
    shutil.copytree(shared / "mimic_iv_demo", tmp_path / "mimic")
    follow("tutorial.md", tmp_path)
    counts = "SELECT (SELECT count(*) FROM core.diagnoses), count(*) FROM 'failure.parquet'"
    assert command("sql", counts, cwd=tmp_path).stdout.splitlines()[1] == "4506,24"


def test_the_tutorial_from_a_registry_to_a_paper(shared, tmp_path):
    shutil.copytree(shared / "nafld", tmp_path / "data", ignore=shutil.ignore_patterns("labs*"))
    follow("paper-tutorial.md", tmp_path)
    query = "SELECT hazard_ratio, lower, upper FROM effects.estimates WHERE effect = 'death' AND model = 'adjusted'"
    with comorbase.connect(tmp_path / "frozen" / "submitted", functions=False) as con:
        assert con.execute(query).fetchall() == [pytest.approx((1.5011, 1.3223, 1.7041), abs=1e-4)]
    assert (tmp_path / "tables" / "tables.docx").exists()
