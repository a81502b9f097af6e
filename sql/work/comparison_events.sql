-- work.comparison_events: table, version 1, compiled from models/phenotypes/comparison_outcomes.py
-- When each matched person meets each block, for each measure.
-- Reads: phenotypes.cohort, phenotypes.items, work.comparison_blocks, work.comparison_onsets, work.comparison_persons, work.comparison_sets, work.phenotype_holdings
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   block_key [INT] The block's number, from 0 by name.
--   prevalence [INT] 0 if the person has the block in the feature period; otherwise null.
--   incidence [INT] 0 if the block is new in the target period, -1 if the person had it before; otherwise null.
--   later_incidence [INT] Days from the first stay of the target period to the block, if the person is still followed; -1 if they had it by the end of that stay; otherwise null.

SELECT
  comparison_onsets.person_key,
  comparison_onsets.block_key,
  CAST(CASE WHEN t18.in_features THEN 0 ELSE NULL END AS INT) AS prevalence,
  CAST(CASE
    WHEN t18.in_features OR (
      comparison_onsets.first_date < cohort.target_start
    )
    THEN -1
    WHEN t18.in_features IS NOT NULL
    THEN 0
    ELSE NULL
  END AS INT) AS incidence,
  CAST(CASE
    WHEN DATE_DIFF('DAY', cohort.first_target_stay, comparison_onsets.first_date) <= 0
    THEN -1
    WHEN DATE_DIFF('DAY', cohort.first_target_stay, comparison_onsets.first_date) <= comparison_persons.observed_days
    THEN DATE_DIFF('DAY', cohort.first_target_stay, comparison_onsets.first_date)
    ELSE NULL
  END AS INT) AS later_incidence
FROM work.comparison_onsets AS comparison_onsets
INNER JOIN phenotypes.cohort AS cohort
  ON comparison_onsets.person_key = cohort.person_key
INNER JOIN work.comparison_persons AS comparison_persons
  ON comparison_onsets.person_key = comparison_persons.person_key
LEFT OUTER JOIN (
  SELECT
    t16.person_key,
    t16.block_key,
    BOOL_OR(CAST(t16.in_features AS BOOLEAN)) AS in_features
  FROM (
    SELECT
      phenotype_holdings.person_key,
      phenotype_holdings.item_key,
      phenotype_holdings.in_features,
      phenotype_holdings.first_date,
      t15.block_key
    FROM work.phenotype_holdings AS phenotype_holdings
    SEMI JOIN work.comparison_sets AS comparison_sets
      ON phenotype_holdings.person_key = comparison_sets.person_key
    INNER JOIN (
      SELECT
        items.item_key,
        comparison_blocks.block_key
      FROM phenotypes.items AS items
      INNER JOIN work.comparison_blocks AS comparison_blocks
        ON items.category = comparison_blocks.category
    ) AS t15
      ON phenotype_holdings.item_key = t15.item_key
  ) AS t16
  GROUP BY
    1,
    2
) AS t18
  ON comparison_onsets.person_key = t18.person_key AND comparison_onsets.block_key = t18.block_key
