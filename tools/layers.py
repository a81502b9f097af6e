"""Run mypy and import-linter on the source as it is installed, with models/ inside the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
STAGE = ROOT / ".mypy_cache" / "installed"
PLACES = {"python/comorbase": "comorbase", "models": "comorbase/models", "dashboards": "dashboards", "tools": "tools"}


def main() -> int:
    for source, place in PLACES.items():
        shutil.rmtree(STAGE / place, ignore_errors=True)
        shutil.copytree(ROOT / source, STAGE / place, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy2(ROOT / "run.py", STAGE)
    config, programs = str(ROOT / "pyproject.toml"), Path(sys.executable).parent
    checks = (["lint-imports", "--no-cache", "--no-logo", config], ["mypy", "--config-file", config])
    environment = os.environ | {"PYTHONPATH": str(STAGE)}
    return max(subprocess.call([programs / name, *rest], cwd=STAGE, env=environment) for name, *rest in checks)


if __name__ == "__main__":
    sys.exit(main())
