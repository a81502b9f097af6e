-- work.phenotype_first_stays: view, version 1, compiled from models/phenotypes/cohort.py
-- Each person's own periods, where these are counted from their first stay.
-- Reads: settings.phenotype_periods, store.stays
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   feature_start [DATE] First day of the person's first stay.
--   target_start [DATE] First day of the target period; the feature period ends here.
--   target_end [DATE] The day after the target period's last day.

SELECT
  t4.person_key,
  COALESCE(t4.start_date, t4.end_date) AS feature_start,
  CAST(CAST(t4.end_date AS TIMESTAMP) + TO_MONTHS(t5.feature_months) AS DATE) AS target_start,
  CAST(CAST(t4.end_date AS TIMESTAMP) + TO_MONTHS(CAST(t5.feature_months + t5.target_months AS INT)) AS DATE) AS target_end
FROM (
  SELECT
    *
  FROM store.stays AS stays
  WHERE
    stays.sequence = 1
) AS t4
CROSS JOIN (
  SELECT
    *
  FROM settings.phenotype_periods AS phenotype_periods
  WHERE
    phenotype_periods.periods = 'first_stay'
) AS t5
