"""Disclosure control reads work.export_<schema>_<view>, where there is one, in place of <schema>.<view>."""

import ibis

from comorbase.modeling.definitions import Builder, model
from comorbase.study.export import Export


@ibis.udf.scalar.builtin
def getvariable(name: str) -> str:  # type: ignore[empty-body]
    """What the reader has set with SET VARIABLE, or null."""


MIN_COUNT = getvariable("min_count").cast("int64").fill_null(Export.model_fields["min_count"].default)
"""[export] min_count, which can change without a refresh."""


def to_protect(view: str, doc: str, build: Builder, /, **comments: str) -> None:
    """Define the rows of a public view that its Protection is applied to."""
    build.__doc__ = doc
    model(f"work.export_{view.replace('.', '_')}", columns=comments)(build)
