-- work.phenotype_first_stays: view, version 2, compiled from models/phenotypes/cohort.py
-- Each person's own periods, where these are counted from their first stay.
-- Reads: settings.phenotype_periods, store.stays
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   feature_start [DATE] First day of the person's first stay.
--   target_start [DATE] First day of the target period; the feature period ends here.
--   target_end [DATE] The day after the target period's last day.

WITH stays_filtered AS (
  SELECT *
  FROM store.stays
  WHERE sequence = 1
),
phenotype_periods_filtered AS (
  SELECT *
  FROM settings.phenotype_periods
  WHERE periods = 'first_stay'
)
SELECT
  stays_filtered.person_key,
  COALESCE(stays_filtered.start_date, stays_filtered.end_date) AS feature_start,
  CAST(CAST(stays_filtered.end_date AS TIMESTAMP) + TO_MONTHS(phenotype_periods_filtered.feature_months) AS DATE) AS target_start,
  CAST(CAST(stays_filtered.end_date AS TIMESTAMP) + TO_MONTHS(
    CAST(phenotype_periods_filtered.feature_months + phenotype_periods_filtered.target_months AS INT)
  ) AS DATE) AS target_end
FROM stays_filtered
CROSS JOIN phenotype_periods_filtered
