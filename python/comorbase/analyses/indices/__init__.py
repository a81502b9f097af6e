"""Comorbidity indices for every cohort. Each cohort has its own options, so they share its section."""

from comorbase.analyses import Analysis

ANALYSIS = Analysis("cohorts", "the cohorts and indices", always=True)
