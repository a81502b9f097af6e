-- phenotypes.cohort: portable table, version 2, compiled from models/phenotypes/cohort.py
-- The persons with no stay in the washout, one in the feature period and one in the target period.
-- Reads: work.phenotype_entrants
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   feature_start [DATE] First day of the person's feature period; null where periods go by the order of stays.
--   target_start [DATE] First day of the target period; the feature period ends here.
--   target_end [DATE] The day after the target period's last day.
--   first_target_stay [DATE] Last day of the person's first stay in the target period.
--   fold [INT] The person's fold in the cross-validation, from 0.

WITH phenotype_entrants_filtered AS (
  SELECT *
  FROM work.phenotype_entrants
  WHERE in_cohort
)
SELECT phenotype_entrants_filtered.* EXCLUDE (in_cohort)
FROM phenotype_entrants_filtered
