"""A section of the study file."""

from comorbase.study.base import Section


class Cohort(Section):
    pass
