"""A step reaches what it declares and nothing else, and its fingerprint follows what its code means."""

import pytest
import toy

from comorbase.analyses.cohorts import summarise
from comorbase.engine import keys, sources
from comorbase.engine.graph import build_graph
from comorbase.modeling.catalog import catalog
from comorbase.study import load_study


@pytest.mark.parametrize(
    ("reach", "complaint"),
    [
        (lambda ctx: ctx.rows("FROM cohorts.members, store.labs"), "reads store.labs"),
        (lambda ctx: ctx.frame('SELECT (SELECT count(*) FROM "STORE".labs)'), "reads STORE.labs"),
        (lambda ctx: ctx.arrays("FROM query_table('store.labs')"), "reads query_table"),
        (lambda ctx: list(ctx.batches("FROM store.labs")), "reads store.labs"),
        (lambda ctx: ctx.table("store.labs"), "reads store.labs"),
        (lambda ctx: ctx.write("cohorts.members", "FROM cohorts.members"), "writes cohorts.members"),
        (lambda ctx: ctx.connection, "only the first step"),
        (lambda ctx: ctx.study.seed, "seed is not among the keys"),
        (lambda ctx: ctx.settings["heart_failure"].min_age, "min_age is not among the keys"),
    ],
)
def test_a_step_cannot_reach_what_it_does_not_declare(folder, monkeypatch, reach, complaint):
    toy.study(folder, toy.COHORTS + "report_days = [7]\n")
    monkeypatch.setattr(summarise, "summarise", reach)
    with pytest.raises((RuntimeError, AttributeError), match=complaint):
        toy.refresh(folder)


def test_a_step_depends_on_the_code_lists_that_its_keys_reach(tmp_path):
    text = """
        [codes]
        heart = ["I50", "!rare"]
        rare = ["I50.1"]
        lungs = ["J45"]
        [cohorts.failure]
        entry = "heart"
        outcomes.asthma = "lungs"
    """
    study = load_study(toy.study(tmp_path, text))
    steps = {step.name: step for step in build_graph(study)}
    assert list(keys.declared(study, steps["cohorts.select"]).codes) == ["heart", "rare"]
    assert list(keys.declared(study, steps["cohorts.follow"]).codes) == ["heart", "lungs", "rare"]


def test_a_settings_table_takes_its_types_and_comments_from_the_fields(tmp_path):
    study = load_study(toy.study(tmp_path, "[subgroups]\n"))
    fields = type(study.subgroups).model_fields
    assert ("lab_tests", "INTEGER", fields["lab_tests"].description) in catalog()["settings.subgroup_labs"].columns
    [filler] = [step for step in build_graph(study) if "settings.subgroup_labs" in step.writes]
    assert filler.settings.subgroups.lab_tests == fields["lab_tests"].default


@pytest.mark.parametrize(
    ("name", "before", "reworded", "changed"),
    [
        (
            "code.py",
            'def f():\n    """One."""\n    return Field(1, description="a")',
            '"""New."""\n# why\ndef f( ):\n    return Field(\n 1, description="b")  # so',
            'def f():\n    """One."""\n    return Field(2, description="a")',
        ),
        ("data.toml", 'a = "I50"', "# why\na='I50'", 'a = "I51"'),
    ],
)
def test_only_a_change_of_meaning_changes_a_file(tmp_path, name, before, reworded, changed):
    def meaning(version, text):
        (path := tmp_path / f"{version}_{name}").write_text(text)
        return sources.meaning(path)

    assert meaning(1, before) == meaning(2, reworded) != meaning(3, changed)


def test_a_step_is_made_of_its_imports_and_their_data_but_not_of_stray_files(tmp_path):
    names = {path.name for path in sources.files_behind("comorbase.analyses.cohorts.select")}
    assert {"select.py", "rules.py", "lists.py", "lists.toml"} <= names
    assert names.isdisjoint({"build.py", "summarise.py", "vae.py"})
    (tmp_path / "data").mkdir()
    for name in (".DS_Store", "._lists.toml", "Thumbs.db", "lists.toml~", "lists.toml"):
        (tmp_path / "data" / name).touch()
    assert [path.name for path in sources._data_files(tmp_path)] == ["lists.toml"]
