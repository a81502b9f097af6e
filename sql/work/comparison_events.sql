-- work.comparison_events: table, version 2, compiled from models/phenotypes/comparison_outcomes.py
-- When each matched person meets each block, for each measure.
-- Reads: phenotypes.cohort, phenotypes.items, work.comparison_blocks, work.comparison_onsets, work.comparison_persons, work.comparison_sets, work.phenotype_holdings
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   block_key [INT] The block's number, from 0 by name.
--   prevalence [INT] 0 if the person has the block in the feature period; otherwise null.
--   incidence [INT] 0 if the block is new in the target period, -1 if the person had it before; otherwise null.
--   later_incidence [INT] Days from the first stay of the target period to the block, if the person is still followed; -1 if they had it by the end of that stay; otherwise null.

WITH items_joined AS (
  SELECT items.item_key, comparison_blocks.block_key
  FROM phenotypes.items
  INNER JOIN work.comparison_blocks ON items.category = comparison_blocks.category
),
phenotype_holdings_by_block AS (
  SELECT
    phenotype_holdings.person_key,
    items_joined.block_key,
    BOOL_OR(CAST(phenotype_holdings.in_features AS BOOLEAN)) AS in_features
  FROM work.phenotype_holdings
  SEMI JOIN work.comparison_sets ON phenotype_holdings.person_key = comparison_sets.person_key
  INNER JOIN items_joined ON phenotype_holdings.item_key = items_joined.item_key
  GROUP BY 1, 2
)
SELECT
  comparison_onsets.person_key,
  comparison_onsets.block_key,
  CAST(CASE WHEN phenotype_holdings_by_block.in_features THEN 0 END AS INT) AS prevalence,
  CAST(CASE
    WHEN phenotype_holdings_by_block.in_features
    OR comparison_onsets.first_date < cohort.target_start THEN -1
    WHEN phenotype_holdings_by_block.in_features IS NOT NULL THEN 0
  END AS INT) AS incidence,
  CAST(CASE
    WHEN DATE_DIFF('DAY', cohort.first_target_stay, comparison_onsets.first_date) <= 0 THEN -1
    WHEN DATE_DIFF('DAY', cohort.first_target_stay, comparison_onsets.first_date) <= comparison_persons.observed_days THEN DATE_DIFF('DAY', cohort.first_target_stay, comparison_onsets.first_date)
  END AS INT) AS later_incidence
FROM work.comparison_onsets
INNER JOIN phenotypes.cohort ON comparison_onsets.person_key = cohort.person_key
INNER JOIN work.comparison_persons ON comparison_onsets.person_key = comparison_persons.person_key
LEFT OUTER JOIN phenotype_holdings_by_block
  ON comparison_onsets.person_key = phenotype_holdings_by_block.person_key
  AND comparison_onsets.block_key = phenotype_holdings_by_block.block_key
