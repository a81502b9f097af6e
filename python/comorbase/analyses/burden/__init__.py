"""Incidence, prevalence and multimorbidity in the whole population."""

from comorbase.analyses import Analysis

ANALYSIS = Analysis("burden", "the burden of disease", pages={"burden": "Burden"})
