-- work.comparison_onsets: portable table, version 1, compiled from models/phenotypes/comparison_outcomes.py
-- The blocks that each matched person has at any time.
-- Reads: store.codes, store.diagnoses, work.comparison_blocks, work.comparison_sets
--   person_key [INT] The person's number in store.persons.
--   block_key [INT] The block's number, from 0 by name.
--   first_date [DATE] The first day on which the person has a diagnosis of the block.

SELECT
  t10.person_key,
  t10.block_key,
  MIN(t10.date) AS first_date
FROM (
  SELECT
    diagnoses.person_key,
    diagnoses.stay_key,
    diagnoses.code_key,
    diagnoses.date,
    diagnoses.role,
    t9.block_key
  FROM store.diagnoses AS diagnoses
  SEMI JOIN work.comparison_sets AS comparison_sets
    ON diagnoses.person_key = comparison_sets.person_key
  INNER JOIN (
    SELECT
      codes.code_key,
      comparison_blocks.block_key
    FROM store.codes AS codes
    INNER JOIN work.comparison_blocks AS comparison_blocks
      ON codes.analysis_category = comparison_blocks.category
  ) AS t9
    ON diagnoses.code_key = t9.code_key
) AS t10
GROUP BY
  1,
  2
