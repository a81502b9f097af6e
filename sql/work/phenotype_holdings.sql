-- work.phenotype_holdings: portable table, version 2, compiled from models/phenotypes/items.py
-- One row per person of the cohort and item that they have by the end of the target period.
-- Reads: work.phenotype_records
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   item_key [INT] The item's number in this build, rising with its name. Not stable.
--   in_features [BOOLEAN] Whether it was recorded in the person's feature period.
--   first_date [DATE] The first day in the two periods on which the person got it.

SELECT person_key, item_key, BOOL_OR(CAST(in_features AS BOOLEAN)) AS in_features, MIN(date) AS first_date
FROM work.phenotype_records
WHERE in_cohort AND in_periods
GROUP BY 1, 2
