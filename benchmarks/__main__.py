"""Time every feature beside its peer: python -m benchmarks [SUBJECT...] [--large] [--folder DIR]"""

import argparse
import importlib
import json
import os
import sys
import tempfile
import traceback
from pathlib import Path

from benchmarks.harness import Bench

HERE = Path(__file__).parent


def subjects() -> list[str]:
    return sorted(path.stem for path in HERE.glob("*.py") if "\ndef run(bench" in path.read_text(encoding="utf-8"))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Time every feature beside its peer.")
    parser.add_argument("subject", nargs="*", help=f"default: all of {', '.join(subjects())}")
    parser.add_argument("--large", action="store_true", help="the sizes of the papers and of a nation")
    parser.add_argument("--folder", type=Path, help="keep generated inputs here, to use them again")
    options = parser.parse_args()
    if unknown := set(options.subject) - set(subjects()):
        parser.error(f"no such subject: {', '.join(unknown)}")
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # both sides get the processor's own kernels
        os.environ.pop(variable, None)
    failed = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.folder or Path(temporary)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        (HERE / "results").mkdir(exist_ok=True)
        for subject in options.subject or subjects():
            print(f"== {subject}", flush=True)
            bench = Bench(options.large, folder)
            try:
                importlib.import_module(f"benchmarks.{subject}").run(bench)
            except Exception:
                traceback.print_exc()
                failed.append(subject)
            result = HERE / "results" / f"{subject}_{'large' if options.large else 'small'}.json"
            result.write_text(json.dumps(bench.rows, indent=1), encoding="utf-8")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
