-- work.phenotype_feature_stays: view, version 2, compiled from models/phenotypes/items.py
-- The stays that give the features, where periods go by the order of stays.
-- Reads: settings.phenotype_periods, store.stays
--   stay_key [BIGINT] The stay's number in this build: unique, but with gaps. Not stable.

SELECT stays.stay_key
FROM store.stays
INNER JOIN settings.phenotype_periods ON stays.sequence <= phenotype_periods.feature_stays
