"""How often `supported` is true on synthetic noise, and on planted classes amid that noise.

python -m benchmarks.subgroups_errors [SEEDS] [PERSONS ...]
"""

import sys

import numpy as np
from tests.subgroups.subgroup_samples import NOISES, noise

from comorbase.analyses.subgroups.settings import Clustering
from comorbase.udf import lca, structure
from comorbase.udf.profiles import distinct


def supported(kind: str, persons: int, seed: int, classes: int) -> bool:
    matrix, background = noise(kind, persons, seed, classes)
    options, rng, (profiles, rows) = Clustering(), np.random.default_rng(seed), distinct(matrix)
    searching = (options.max_classes, options.starts)
    fits = lca.search(profiles, np.bincount(rows), *searching, rng)
    return structure.verdict(matrix, background, fits, searching, options.shuffles, rng)["supported"]


def main(seeds: int = 20, *sizes: int) -> None:
    for persons in sizes or (300, 4000):
        print(f"{persons:,} persons: supported in so many of {seeds} seeds, with no classes and with three")
        for kind in NOISES:
            counts = [sum(supported(kind, persons, seed, classes) for seed in range(seeds)) for classes in (0, 3)]
            print(f"  {kind:36}{counts[0]:4}{counts[1]:4}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
