"""Ibis definitions of the warehouse's views and tables, one folder for each analysis."""
