"""One step reads every table, since persons and their coverage may follow from any of them."""

from comorbase.analyses.registry.plan import with_files
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.ingest.from_database import as_files
from comorbase.ingest.load import load_source
from comorbase.study.tables import EVENTS, KEEPING


@step(
    "ingest.load",
    writes=[
        "store.source store.codes store.coverage store.persons store.stays",
        *(f"store.{table}" for table in EVENTS),
        "work.ingest_counts quality.rules quality.rejects quality.files quality.columns quality.queries",
        "work.ingest_lots work.ingest_troubled",
        *(f"core.{table}" for table in KEEPING),
    ],
    amends=[
        "store.codes store.persons store.stays work.ingest_lots work.ingest_troubled",
        *(f"store.{table}" for table in EVENTS),
    ],
    keys="study.source",
    portable=True,
    adapt=with_files,
)
def load(ctx: Context) -> None:
    if ctx.study.source.database:
        vars(ctx.study)["source"] = as_files(ctx.study.source, ctx.temporary / "database")
    load_source(ctx)
