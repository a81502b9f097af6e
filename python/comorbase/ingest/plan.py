"""The steps of ingest."""

from comorbase.errors import UserError
from comorbase.ingest import paths
from comorbase.ingest.locate import Locator
from comorbase.ingest.tables import TABLES
from comorbase.study import Study
from comorbase.warehouse.lineage import reads_clock
from comorbase.warehouse.steps import Step

STORE = ["store.source", "store.codes", *(f"store.{table}" for table in TABLES)]
QUALITY = ["work.ingest_counts", *(f"quality.{name}" for name in ("rules", "rejects", "files", "columns", "queries"))]


def plan(study: Study) -> list[Step]:
    """One step reads every table, since persons and their coverage may follow from any of them."""
    source, locator = study.source, Locator(study)
    origins = locator.origins().values()
    files = [file for origin in origins for file in origin.files]
    files += [*filter(None, [source.crosswalk, source.titles]), *(locator.preset.files if locator.preset else [])]
    if source.opt_out:
        if not (lists := paths.files_of(source.opt_out)):
            raise UserError(f"{study.path.name}: [source] opt_out is {source.opt_out}, but there is no such file.")
        files += lists
    places = {"path", "crosswalk", "titles", "opt_out"}
    settings = source.model_dump(mode="json", exclude=places) | {
        "calendar_given": "calendar" in source.model_fields_set,
        "given": [key for key in sorted(places) if getattr(source, key)],
    }
    return [
        Step(
            "ingest.load",
            run="comorbase.ingest.load:run",
            writes=[*STORE, *QUALITY, "core.persons", "core.stays"],
            settings=settings,
            files=list(dict.fromkeys(files)),
            models=["cleaning", "core"],
            portable=True,
            volatile=any(origin.catalog_table for origin in origins),
            daily=any(reads_clock(origin.query) for origin in origins if origin.query and not origin.from_preset),
        )
    ]
