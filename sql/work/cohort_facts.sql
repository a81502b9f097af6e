-- work.cohort_facts: view, version 1, compiled from models/cohorts/table1.py
-- Each entry in each row of Table 1.
-- Reads: work.cohort_comorbidity, work.cohort_demographics, work.cohort_regions_and_years
--   cohort [TEXT] The cohort's name in the study file.
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   section [TEXT] Size, Demographics, Covariates, or the title of a comorbidity index.
--   characteristic [TEXT] What is described.
--   level [TEXT] The category that is counted; null for a measure or a total.
--   section_order [INT] The section's place in the table.
--   row_order [INT] The characteristic's place in its section.
--   counts [BOOLEAN] Whether the entry counts in the row.
--   value [DOUBLE] The entry's value, where the row is a measure.

SELECT *
FROM work.cohort_comorbidity
UNION ALL
SELECT *
FROM work.cohort_demographics
UNION ALL
SELECT *
FROM work.cohort_regions_and_years
