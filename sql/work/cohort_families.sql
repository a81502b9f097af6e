-- work.cohort_families: table, version 1, compiled from models/cohorts/variants.py
-- The cohorts that are like another, and those others.
--   family [VARCHAR] The cohort that is written out in full.
--   cohort [VARCHAR] The cohort's name in the study file.
--   changes [VARCHAR] How it differs from the family's own cohort; empty for that one.

-- A Python step fills this table.
