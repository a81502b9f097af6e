"""A section of the study file."""

from comorbase.study.base import Section


class ComparisonSettings(Section):
    pass
