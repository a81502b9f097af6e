-- work.phenotype_feature_stays: view, version 2, compiled from models/phenotypes/cohort.py
-- The stays that give the features, where periods go by the order of stays.
-- Reads: settings.phenotype_periods, store.stays
--   stay_key [BIGINT] The stay's number in this build: unique, but with gaps. Not stable.

WITH phenotype_periods_filtered AS (
  SELECT *
  FROM settings.phenotype_periods
  WHERE periods = 'order'
)
SELECT stays.stay_key
FROM store.stays
INNER JOIN phenotype_periods_filtered ON stays.sequence <= phenotype_periods_filtered.feature_stays
