"""Tell whether a folder has the layout of a preset."""

from pathlib import Path

from comorbase.errors import UserError
from comorbase.ingest.locate import Locator
from comorbase.init.samples import Encodings, first_rows
from comorbase.readers.headers import matching
from comorbase.study import Study
from comorbase.study.presets import Preset, load_preset, preset_names


def find_preset(folder: Path, encodings: Encodings) -> Preset | None:
    """The preset whose files for persons, stays and diagnoses are all there, with the columns that it needs."""
    return next((load_preset(name) for name in preset_names() if _fits(folder, name, encodings)), None)


def _fits(folder: Path, name: str, encodings: Encodings) -> bool:
    study = Study.model_validate({"source": {"path": folder, "preset": name}}, context={"folder": folder})
    locator = Locator(study)
    try:
        origins = locator.origins()
        found = {name: groups for (origin,) in origins.values() for name, groups in origin.inputs.items()}
        inputs = load_preset(name).inputs
        named = [table for table in inputs if f" {table}" in origins["diagnoses"][0].query]
        if not set(named) & set(found) or any(table not in found and not inputs[table].optional for table in named):
            return False
        for table in set(named) & set(found):
            columns = list(first_rows(found[table][0][0], encodings))
            if not all(
                any(matching(name, columns) for name in inputs[table].names(own)) for own in inputs[table].columns
            ):
                return False
    except UserError:
        return False
    return True
