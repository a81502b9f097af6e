"""A published warehouse: opening it, querying it, and its SQL functions."""
