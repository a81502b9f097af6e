"""Exports: the tables that may leave, and a report drawn from those tables alone."""
