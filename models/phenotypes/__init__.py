"""Disease phenotypes, their comparison, and disease pairs."""
