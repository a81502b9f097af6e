"""Comparisons of an exposed cohort with the population or with another cohort."""
