-- work.phenotype_onsets: portable table, version 1, compiled from models/phenotypes/items.py
-- One row per person with a stay in the feature period and category that they have at any time, in any role.
-- Reads: work.phenotype_records
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   category_key [INT] The category's number, from 0 by name.
--   in_features [BOOLEAN] Whether it was recorded in the person's feature period.
--   before_target [BOOLEAN] Whether it was recorded at any time before their target period.
--   is_new [BOOLEAN] Whether the person first has it in the target period.
--   first_date [DATE] The first day on which they have it.

SELECT
  person_key,
  category_key,
  BOOL_OR(CAST(in_features AS BOOLEAN)) AS in_features,
  BOOL_OR(CAST(before_target AS BOOLEAN)) AS before_target,
  BOOL_OR(CAST(in_periods AS BOOLEAN))
  AND NOT (BOOL_OR(CAST(before_target AS BOOLEAN))) AS is_new,
  MIN(date) AS first_date
FROM work.phenotype_records
GROUP BY 1, 2
