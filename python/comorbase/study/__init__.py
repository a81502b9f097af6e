"""The study file: one pydantic model per section."""

from comorbase.study.file import Study, load_study, study_class

__all__ = ["Study", "load_study", "study_class"]
