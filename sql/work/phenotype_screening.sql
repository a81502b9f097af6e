-- work.phenotype_screening: view, version 2, compiled from models/phenotypes/cohort.py
-- The periods in which each person has a stay.
-- Reads: work.phenotype_stays
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   in_washout [BOOLEAN] Whether the person has a stay in the washout.
--   in_feature [BOOLEAN] Whether the person has a stay in the feature period.
--   in_target [BOOLEAN] Whether the person has a stay in the target period.
--   first_target_stay [DATE] Last day of the person's first stay in the target period.

SELECT
  person_key,
  BOOL_OR(CAST(period = 'washout' AS BOOLEAN)) AS in_washout,
  BOOL_OR(CAST(period = 'feature' AS BOOLEAN)) AS in_feature,
  BOOL_OR(CAST(period = 'target' AS BOOLEAN)) AS in_target,
  MIN(CASE WHEN period = 'target' THEN end_date END) AS first_target_stay
FROM work.phenotype_stays
WHERE period IS NOT NULL
GROUP BY 1
