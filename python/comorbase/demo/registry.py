"""Stream the synthetic registry to Parquet."""

import os
import shutil
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from comorbase.demo.people import ENRICHMENTS
from comorbase.demo.tables import BATCH, draw_batch
from comorbase.demo.world import PLANTED_FILE
from comorbase.errors import UserError

DEFAULT_PERSONS = 100_000
MAX_PERSONS = 50_000_000
_MAX_THREADS = 4  # one thread writes, and more than these would only wait for it
_PLAIN_COLUMNS = {"stay_id", "risk"}  # too many distinct values for a dictionary


def write_registry(
    folder: str | Path,
    persons: int = DEFAULT_PERSONS,
    seed: int = 1,
    *,
    labs: bool = True,
    drugs: bool = True,
    enrich: str | None = None,
    share: float = 1.0,
    progress: Callable[[int], None] | None = None,
) -> dict[str, int]:
    """Write a synthetic registry to folder/data and what is planted in it to folder/truth. Returns rows by table.

    With `enrich`, that `share` of the persons is made to qualify for one analysis: "phenotypes" (no stay before 2003,
    one in 2003-2005 and one in 2006-2008), "E11" (type 2 diabetes before 2014, alive in 2017), or "E66", "J45" or
    "I48" (first diagnosed in 2011-2015). `progress` is told how many persons each batch adds.
    """
    if not 1 <= persons <= MAX_PERSONS:
        raise UserError(f"The synthetic registry holds 1 to {MAX_PERSONS:,} persons, not {persons:,}.")
    if enrich is not None and enrich not in ENRICHMENTS:
        raise UserError(f'"{enrich}" cannot be enriched. Choose one of: {", ".join(ENRICHMENTS)}.')
    folder = Path(folder)
    for part in ("data", "truth"):
        if (folder / part).exists() and any((folder / part).iterdir()):
            raise UserError(f"{folder / part} already holds files. Give a new or empty folder.")
    for part in ("data", "truth"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    shutil.copyfile(PLANTED_FILE, folder / "truth" / PLANTED_FILE.name)

    rows: Counter[str] = Counter()
    writers: dict[str, pq.ParquetWriter] = {}
    threads = min(os.cpu_count() or 1, _MAX_THREADS)
    with ExitStack() as files, ThreadPoolExecutor(threads) as pool:

        def write(tables: dict[str, pa.Table]) -> None:
            for name, table in tables.items():
                if name not in writers:
                    writers[name] = files.enter_context(_writer(folder / f"{name}.parquet", table.schema))
                writers[name].write_table(table, row_group_size=250_000)
                rows[name] += len(table)
            if progress:
                progress(len(tables["data/persons"]))

        pending: deque[Future[dict[str, pa.Table]]] = deque()
        for batch, start in enumerate(range(0, persons, BATCH)):
            pending.append(
                pool.submit(draw_batch, batch, min(BATCH, persons - start), seed, enrich, share, labs, drugs)
            )
            if len(pending) > threads:
                write(pending.popleft().result())
        while pending:
            write(pending.popleft().result())
    return {name.removeprefix("data/"): count for name, count in rows.items() if name.startswith("data/")}


def _writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    repeating = [name for name in schema.names if name not in _PLAIN_COLUMNS]
    return pq.ParquetWriter(path, schema, use_dictionary=repeating, store_schema=False, write_statistics=False)
