"""The report's methods for the data."""

from collections.abc import Iterator
from pathlib import PurePath
from types import SimpleNamespace

from comorbase.report.page import Material

CALENDARS = {
    "shared": "Dates are calendar dates.",
    "shifted": "Dates are shifted for each person, so only intervals within a person are used.",
    "order": "The data give the order of stays but no dates.",
    "none": "The data have neither dates nor an order of stays.",
}


def _source(s: SimpleNamespace, data: Material) -> Iterator[str]:
    system = {"icd9": "ICD-9", "icd10": "ICD-10"}.get(data.source["system"], "ICD-9 and ICD-10")
    yield f"Diagnoses were analysed in {system}" + (", after a crosswalk from ICD-9." if s.crosswalk else ".")
    if grouping := getattr(s, "grouping", None):
        yield (
            f"The groups of {PurePath(grouping).name} took the place of ICD's categories. A code could lie in several, "
            "and two groups that shared a code were not counted as a finding."
        )
    if s.data_start and s.data_end:
        yield f"The registry covers {s.data_start} to {s.data_end}."
    yield CALENDARS[data.source["calendar"]]
    yield "A stay counts on its last day, and so does a diagnosis with no date of its own."
    yield (
        "Tables were joined by the person's id, as it was delivered. Every row that was read was kept, rejected as "
        "faulty or dropped by a named rule, and these rows were counted by rule."
    )
    if getattr(s, "opt_out", None):
        yield "Persons who had opted out were removed before any analysis."


METHODS = {"Data": _source}
