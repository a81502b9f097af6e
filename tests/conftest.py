import gc
import os
from collections import Counter
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from support import command

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
gc.set_threshold(20_000)  # as for the command, since Ibis makes very many objects


def pytest_collection_modifyitems(items):
    """The longest files go first, so that no worker is left alone with one: Spark's, then those with the most tests."""
    sizes = Counter(item.path for item in items)
    items.sort(key=lambda item: (item.path.parent.name != "spark", -sizes[item.path], item.path))


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets: COMORBASE_DATA, or ../shared/data beside the checkout."""
    folder = Path(os.environ.get("COMORBASE_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"the public data sets are not in {folder}; set COMORBASE_DATA to where they are")
    return folder


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The folder of the synthetic demo, built once for all workers. Tests only read it.

    Set COMORBASE_DEMO to a folder that `comorbase demo` made, to spare the wait.
    """
    if "COMORBASE_DEMO" in os.environ:
        return Path(os.environ["COMORBASE_DEMO"])
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "demo"
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "warehouse.duckdb").exists():
            done = command("demo", folder)
            assert done.returncode == 0, done.stderr
    return folder
