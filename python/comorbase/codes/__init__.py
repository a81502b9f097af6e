"""Diagnosis codes: cleaning, titles, code lists and the definitions of the indices."""
