-- work.phenotype_screening: view, version 1, compiled from models/phenotypes/cohort.py
-- The periods in which each person has a stay.
-- Reads: work.phenotype_stays
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   in_washout [BOOLEAN] Whether the person has a stay in the washout.
--   in_feature [BOOLEAN] Whether the person has a stay in the feature period.
--   in_target [BOOLEAN] Whether the person has a stay in the target period.
--   first_target_stay [DATE] Last day of the person's first stay in the target period.

SELECT
  t1.person_key,
  BOOL_OR(CAST(t1.period = 'washout' AS BOOLEAN)) AS in_washout,
  BOOL_OR(CAST(t1.period = 'feature' AS BOOLEAN)) AS in_feature,
  BOOL_OR(CAST(t1.period = 'target' AS BOOLEAN)) AS in_target,
  MIN(CASE WHEN t1.period = 'target' THEN t1.end_date ELSE NULL END) AS first_target_stay
FROM (
  SELECT
    *
  FROM work.phenotype_stays AS phenotype_stays
  WHERE
    phenotype_stays.period IS NOT NULL
) AS t1
GROUP BY
  1
