"""Complication risk: instances and features in SQL, then boosted trees, recalibrated, explained and audited."""
