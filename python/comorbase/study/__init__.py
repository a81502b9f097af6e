"""The study file: one pydantic model per section."""

from comorbase.study.file import Study, load_study

__all__ = ["Study", "load_study"]
