"""Set up .venv in this checkout if need be, then run a comorbase command or the tests.

python run.py demo          any comorbase command
python run.py test [ARGS]   pytest
python run.py lint          ruff, mypy and import-linter
python run.py generate      sql/, docs/reference/ and warehouse.duckdb.example
python run.py bench [ARGS]  the benchmarks
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin") / "python"
EXTRAS = {"test": "[test,spark,database]", "lint": "[test,spark,database]", "bench": "[bench]"}


def install(extras: str) -> None:
    """Install again only when the dependencies have changed."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + (ROOT / "constraints.txt").read_bytes())
    stamp = ENVIRONMENT / f"installed{extras}"
    if stamp.exists() and stamp.read_text() == wanted.hexdigest():
        return
    print(f"Installing into {ENVIRONMENT}. This takes a few minutes, once.", file=sys.stderr)
    if not (ENVIRONMENT / "pyvenv.cfg").exists():
        venv.create(ENVIRONMENT, with_pip=True)
    pip = ["pip", "install", "--quiet", "--disable-pip-version-check", "-c", "constraints.txt", "-e", f".{extras}"]
    module(*pip, cwd=ROOT)
    stamp.write_text(wanted.hexdigest())


def module(*arguments: str, cwd: Path | None = None) -> None:
    if code := subprocess.call([str(PYTHON), "-m", *arguments], cwd=cwd):
        sys.exit(code)


def main(arguments: list[str]) -> None:
    install(EXTRAS.get(arguments[0], "") if arguments else "")
    if arguments[:1] == ["test"]:
        spread = ["-n", "auto", "--maxprocesses", "4", "--dist", "loadfile", "--no-loadscope-reorder"]
        module("pytest", *spread, *arguments[1:], cwd=ROOT)
    elif arguments[:1] == ["lint"]:
        module("ruff", "check", ".", cwd=ROOT)
        module("ruff", "format", "--check", ".", cwd=ROOT)
        module("tools.layers", cwd=ROOT)
    elif arguments[:1] == ["generate"]:
        for name in ("comorbase.modeling.compiler", "tools.reference", "tools.example"):
            module(name, cwd=ROOT)
    elif arguments[:1] == ["bench"]:
        module("benchmarks", *arguments[1:], cwd=ROOT)
    else:
        module("comorbase", *arguments)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("comorbase needs Python 3.11 or later.")
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
