"""Comparisons of an exposed cohort with the population or with another cohort."""

from comorbase.analyses import Analysis

ANALYSIS = Analysis("effects", "the comparisons of groups", pages={"effects": "Effects"})
