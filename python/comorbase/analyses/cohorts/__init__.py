"""Cohorts and their outcomes."""

from comorbase.analyses import Analysis

ANALYSIS = Analysis(
    "cohorts",
    "the cohorts and indices",
    pages={"cohorts": "Cohorts"},
    sizes={"persons in cohort": "SELECT cohort, count(DISTINCT person_id) FROM cohorts.members GROUP BY ALL"},
)
