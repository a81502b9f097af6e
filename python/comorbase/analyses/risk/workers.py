"""Work on several models at once. Each job has one thread, so its result does not depend on how many there are."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

Job = TypeVar("Job")
Result = TypeVar("Result")


def in_parallel(work: Callable[[Job], Result], jobs: Iterable[Job], threads: int) -> Iterator[Result]:
    """The jobs' results, in order."""
    pool = ThreadPoolExecutor(threads)
    try:
        with threadpool_limits(1, "blas"):
            yield from pool.map(work, jobs)
    finally:
        pool.shutdown(cancel_futures=True)
