"""comorbase demo writes only where it may."""

import pytest

from comorbase.demo import folder, write_study
from comorbase.errors import UserError
from comorbase.study import load_study
from support import command


def contents(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


def test_a_tiny_demo_runs_and_says_what_to_open(tmp_path):
    done = command("demo", "my demo", "--persons", 40, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert 'comorbase dashboard "my demo' in done.stdout
    assert "Wrote a synthetic registry" in done.stderr
    assert (tmp_path / "my demo" / "warehouse.duckdb").exists()


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "study.toml").write_text("mine")
    for target in (tmp_path, tmp_path / "study.toml", tmp_path / "study.toml" / "below"):
        with pytest.raises(UserError, match=r"Give (a new or empty|another) folder"):
            folder.prepare(target, 10, None, quick=True)
    assert contents(tmp_path) == {tmp_path / "study.toml": b"mine"}


def test_a_second_run_keeps_the_data_and_any_edits(tmp_path):
    study = folder.prepare(tmp_path, 10, None, quick=True)
    study.write_text(study.read_text() + "# my note\n")
    before = contents(tmp_path)
    folder.prepare(tmp_path, None, None, quick=True)
    with pytest.raises(UserError, match=r"another demo \(10 persons, seed 1\)"):
        folder.prepare(tmp_path, 20, None, quick=True)
    with pytest.raises(UserError, match="another demo"):
        folder.prepare(tmp_path, 10, 2, quick=True)
    assert contents(tmp_path) == before


def test_an_interrupted_run_can_be_repeated(tmp_path, monkeypatch):
    def interrupted(staging, *_, **__):
        (staging / "data").mkdir(parents=True)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folder, "write_registry", interrupted)
        folder.prepare(tmp_path, 10, None, quick=True)
    assert list(tmp_path.iterdir()) == []
    assert folder.prepare(tmp_path, 10, None, quick=True).exists()


def test_the_full_study_has_the_papers_settings(tmp_path):
    study = load_study(write_study(tmp_path, quick=False))
    assert (study.phenotypes.trials, study.subgroups.resamples, study.risk.restarts) == (30, 100, 5)
    alone = load_study(write_study(tmp_path, sections=["risk"]))
    assert (alone.phenotypes, alone.subgroups, alone.cohorts, alone.risk.restarts) == (None, None, {}, 2)
