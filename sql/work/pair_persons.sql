-- work.pair_persons: view, version 3, compiled from models/phenotypes/pairs.py
-- What the persons of the cohort are stratified by.
-- Reads: settings.pairs, work.comparison_persons, work.phenotype_holdings
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   sex [TINYINT] 0 for F, 1 for M, 2 where unknown.
--   band [BIGINT] The number of the person's age band; -1 where unknown.
--   categories [BIGINT] The person's categories in the feature and target periods.

WITH phenotype_holdings_with_category AS (
  SELECT DISTINCT person_key, item_key - (item_key % 2) AS category
  FROM work.phenotype_holdings
),
category_counts AS (
  SELECT person_key, COUNT(*) AS categories
  FROM phenotype_holdings_with_category
  GROUP BY 1
)
SELECT
  comparison_persons.person_key,
  CASE WHEN comparison_persons.sex = 'F' THEN 0 WHEN comparison_persons.sex = 'M' THEN 1 ELSE 2 END AS sex,
  COALESCE(CAST(FLOOR(comparison_persons.age / pairs.pair_age_band) AS BIGINT), -1) AS band,
  COALESCE(category_counts.categories, 0) AS categories
FROM work.comparison_persons
LEFT OUTER JOIN category_counts ON comparison_persons.person_key = category_counts.person_key
CROSS JOIN settings.pairs
