"""The classic view of comorbidity: every pair of diagnosis categories."""
