"""Cohorts and their outcomes."""
