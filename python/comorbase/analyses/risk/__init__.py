"""Complication risk: instances and features in SQL, then boosted trees, calibrated, explained and audited."""

from comorbase.analyses import Analysis

ANALYSIS = Analysis("risk", "the risk models", pages={"risk": "Risk"})
