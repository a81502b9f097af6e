-- subgroups.diseases: table, version 1, compiled from models/subgroups/clusters.py
-- Every index disease, and why it was skipped if it was.
--   index_code [VARCHAR] The index disease: a code, or the name of a code list or cohort.
--   title [VARCHAR] What the index code means.
--   persons [BIGINT] Persons who pass every rule of subgroups.attrition.
--   features [INTEGER] Diagnoses in the profiles.
--   skipped [VARCHAR] Why the disease was not clustered; null if it was.

-- A Python step fills this table.
