-- work.subgroup_eligible: table, version 2, compiled from models/subgroups/cohorts.py
-- The persons who pass every rule.
-- Reads: work.subgroup_candidates
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   index_date [DATE] Day of the person's first-ever index code or cohort entry; null where the source has no dates.
--   window_end [DATE] The day after the diagnosis window, which is also the landmark; null with no dates.
--   sex [TEXT] F, M, or null where unknown.
--   age [BIGINT] Age in completed years at the index date.

SELECT index_code, person_key, person_id, index_date, window_end, sex, age
FROM work.subgroup_candidates
WHERE failed_step IS NULL
