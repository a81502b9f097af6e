"""The files that the source has today."""

from dataclasses import replace

from comorbase.engine.steps import Step
from comorbase.errors import UserError
from comorbase.ingest.locate import Locator
from comorbase.ingest.unread import refuse_unread
from comorbase.modeling.lineage import reads_clock
from comorbase.readers import paths
from comorbase.study import Study
from comorbase.study.tables import TABLES


def with_files(study: Study, step: Step) -> Step:
    """Where the files are is no setting: a delivery may come in a new folder."""
    source, locator = study.source, Locator(study)
    tables = {} if source.database else locator.origins()
    if tables:
        refuse_unread(locator, tables)
    origins = [origin for layouts in tables.values() for origin in layouts]
    files = [file for origin in origins for file in origin.files]
    for own in filter(None, (each.path for table in TABLES if source.database for each in source.layouts(table))):
        files += paths.files_of(study.folder / own)
    files += [*filter(None, [source.crosswalk, source.titles]), *(locator.preset.files if locator.preset else [])]
    if source.opt_out:
        if not (lists := paths.files_of(source.opt_out)):
            raise UserError(f"{study.path.name}: [source] opt_out is {source.opt_out}, but there is no such file.")
        files += lists
    places = {"path", "crosswalk", "titles", "opt_out"}
    settings = source.model_dump(mode="json", exclude=places) | {
        key: bool(getattr(source, key)) for key in sorted(places)
    }
    return replace(
        step,
        settings={"source": settings | {"calendar_given": "calendar" in source.model_fields_set}},
        files=list(dict.fromkeys(files)),
        volatile=bool(source.database) or any(origin.catalog_table for origin in origins),
        daily=any(reads_clock(origin.query) for origin in origins if origin.query and not origin.from_preset),
    )
