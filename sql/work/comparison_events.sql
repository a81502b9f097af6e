-- work.comparison_events: table, version 2, compiled from models/phenotypes/comparison_outcomes.py
-- When each matched person meets each block, for each measure. After a gap in coverage, nothing counts.
-- Reads: work.comparison_blocks, work.comparison_sets, work.phenotype_onsets, work.phenotype_persons
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   block_key [INT] The block's number, from 0 by name.
--   prevalence [INT] 0 if the person has the block in the feature period; otherwise null.
--   incidence [INT] 0 if the block is new in the target period, -1 if the person had it before; otherwise null.
--   later_incidence [INT] Days from the start of the target period to the block, if the person is still followed; -1 if they had it before; otherwise null.

WITH first_of_block AS (
  SELECT
    phenotype_onsets.person_key,
    comparison_blocks.block_key,
    BOOL_OR(CAST(phenotype_onsets.in_features AS BOOLEAN)) AS in_features,
    BOOL_OR(CAST(phenotype_onsets.before_target AS BOOLEAN)) AS before_target,
    BOOL_OR(CAST(phenotype_onsets.is_new AS BOOLEAN)) AS is_new,
    MIN(phenotype_onsets.first_date) AS day
  FROM work.phenotype_onsets
  SEMI JOIN work.comparison_sets ON phenotype_onsets.person_key = comparison_sets.person_key
  INNER JOIN work.comparison_blocks ON phenotype_onsets.category_key = comparison_blocks.category_key
  GROUP BY 1, 2
)
SELECT
  first_of_block.person_key,
  first_of_block.block_key,
  CAST(CASE WHEN first_of_block.in_features THEN 0 END AS INT) AS prevalence,
  CAST(CASE
    WHEN first_of_block.before_target THEN -1
    WHEN first_of_block.is_new
    AND COALESCE(
      DATE_DIFF('DAY', phenotype_persons.start, first_of_block.day) <= phenotype_persons.observed_days,
      TRUE
    ) THEN 0
  END AS INT) AS incidence,
  CAST(CASE
    WHEN first_of_block.before_target
    OR DATE_DIFF('DAY', phenotype_persons.start, first_of_block.day) < 0 THEN -1
    WHEN DATE_DIFF('DAY', phenotype_persons.start, first_of_block.day) <= phenotype_persons.observed_days THEN DATE_DIFF('DAY', phenotype_persons.start, first_of_block.day)
  END AS INT) AS later_incidence
FROM first_of_block
INNER JOIN work.phenotype_persons ON first_of_block.person_key = phenotype_persons.person_key
