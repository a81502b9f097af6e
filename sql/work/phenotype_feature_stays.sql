-- work.phenotype_feature_stays: view, version 1, compiled from models/phenotypes/cohort.py
-- The stays that give the features, where periods go by the order of stays.
-- Reads: settings.phenotype_periods, store.stays
--   stay_key [BIGINT] The stay's number in this build: unique, but with gaps. Not stable.

SELECT
  stays.stay_key
FROM store.stays AS stays
INNER JOIN (
  SELECT
    *
  FROM settings.phenotype_periods AS phenotype_periods
  WHERE
    phenotype_periods.periods = 'order'
) AS t4
  ON stays.sequence <= t4.feature_stays
