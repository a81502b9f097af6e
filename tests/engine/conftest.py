import shutil

import pytest
import toy

import comorbase


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    comorbase.refresh(toy.study(folder), quiet=True)
    return folder


@pytest.fixture
def folder(built_once, tmp_path):
    """A refreshed study of one's own. Being a copy, it also shows that a study can be moved."""
    return shutil.copytree(built_once, tmp_path / "study")
