"""Comorbidity indices for every cohort."""
