-- work.comparison_onsets: portable table, version 2, compiled from models/phenotypes/comparison_outcomes.py
-- The blocks that each matched person has at any time.
-- Reads: store.codes, store.diagnoses, work.comparison_blocks, work.comparison_sets
--   person_key [INT] The person's number in store.persons.
--   block_key [INT] The block's number, from 0 by name.
--   first_date [DATE] The first day on which the person has a diagnosis of the block.

WITH codes_joined AS (
  SELECT codes.code_key, comparison_blocks.block_key
  FROM store.codes
  INNER JOIN work.comparison_blocks ON codes.analysis_category = comparison_blocks.category
)
SELECT diagnoses.person_key, codes_joined.block_key, MIN(diagnoses.date) AS first_date
FROM store.diagnoses
SEMI JOIN work.comparison_sets ON diagnoses.person_key = comparison_sets.person_key
INNER JOIN codes_joined ON diagnoses.code_key = codes_joined.code_key
GROUP BY 1, 2
