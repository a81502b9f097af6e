"""A section of the study file."""

from comorbase.study.base import Section


class IndexOptions(Section):
    pass


class CustomIndex(Section):
    pass
