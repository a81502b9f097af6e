"""Fit one disease into a file, and read it back. The file is JSON, and appears only when it is whole."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from comorbase.analyses.subgroups.settings import Clustering
from comorbase.udf.nuisance import Background
from comorbase.udf.subgroup_model import dump


def _digest(index_code: str) -> str:
    return sha256(index_code.encode()).hexdigest()[:16]


def path_of(folder: Path, index_code: str) -> Path:
    return folder / f"{_digest(index_code)}.json"


def fit_into(
    folder: Path,
    index_code: str,
    bits: np.ndarray,
    features: int,
    background: Background,
    options: Clustering,
    seed: int,
    threads: int,
) -> str:
    """Fit the profiles, whose rows are packed into bits. A disease's draws do not depend on the other diseases."""
    from comorbase.udf.clustering import find_subgroups

    matrix = np.unpackbits(bits, axis=1, count=features)
    found = find_subgroups(matrix, options, [seed, int(_digest(index_code), 16)], threads, background)
    partitions = {
        method: {
            "labels": partition.labels,
            "passed": partition.passed(),
            "tests": partition.tests,
            "model": partition.model,
        }
        for method, partition in found.partitions.items()
    }
    path = path_of(folder, index_code)
    partial = path.with_suffix(".part")
    partial.write_text(dump(found._asdict() | {"partitions": partitions}), encoding="utf-8")
    partial.replace(path)
    return index_code


def read(folder: Path, index_code: str) -> dict[str, Any]:
    return json.loads(path_of(folder, index_code).read_text(encoding="utf-8"))
