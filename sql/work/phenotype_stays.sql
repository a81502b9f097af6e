-- work.phenotype_stays: view, version 2, compiled from models/phenotypes/cohort.py
-- The period that each stay counts in.
-- Reads: settings.phenotype_periods, store.stays, work.phenotype_first_stays
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   start_date [DATE] First day of the stay.
--   end_date [DATE] Last day of the stay; never null where the calendar has dates.
--   sequence [INT] The stay's place among the person's stays, from 1.
--   period [TEXT] washout, feature or target; null outside them.

SELECT
  stays.person_key,
  stays.start_date,
  stays.end_date,
  stays.sequence,
  CASE
    WHEN stays.sequence <= phenotype_periods.feature_stays THEN 'feature'
    WHEN stays.sequence > phenotype_periods.feature_stays THEN 'target'
    WHEN stays.end_date >= phenotype_periods.washout_start
    AND stays.end_date < COALESCE(phenotype_first_stays.feature_start, phenotype_periods.feature_start) THEN 'washout'
    WHEN stays.end_date >= COALESCE(phenotype_first_stays.feature_start, phenotype_periods.feature_start)
    AND stays.end_date < COALESCE(phenotype_first_stays.target_start, phenotype_periods.target_start) THEN 'feature'
    WHEN stays.end_date >= COALESCE(phenotype_first_stays.target_start, phenotype_periods.target_start)
    AND stays.end_date < COALESCE(phenotype_first_stays.target_end, phenotype_periods.target_end) THEN 'target'
  END AS period
FROM store.stays
CROSS JOIN settings.phenotype_periods
LEFT OUTER JOIN work.phenotype_first_stays ON stays.person_key = phenotype_first_stays.person_key
