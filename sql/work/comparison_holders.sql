-- work.comparison_holders: table, version 2, compiled from models/phenotypes/comparison_groups.py
-- The persons of the cohort who have each index code in the feature period.
-- Reads: phenotypes.items, settings.index_codes, work.comparison_features, work.phenotype_holdings, work.phenotype_person_features
--   index_code [TEXT] The disease whose phenotypes are compared: a category, a range or the name of a code list.
--   person_key [INT] The person's number in store.persons.
--   feature_key [INT] The person's first feature that holds the index code; null if none does.

WITH phenotype_holdings_filtered AS (
  SELECT *
  FROM work.phenotype_holdings
  WHERE in_features
),
index_codes_joined AS (
  SELECT index_codes.index_code, items.item_key
  FROM settings.index_codes
  INNER JOIN phenotypes.items ON index_codes.category = items.category
),
phenotype_holdings_joined AS (
  SELECT index_codes_joined.index_code, phenotype_holdings_filtered.person_key
  FROM phenotype_holdings_filtered
  INNER JOIN index_codes_joined ON phenotype_holdings_filtered.item_key = index_codes_joined.item_key
),
phenotype_holdings_distinct AS (
  SELECT DISTINCT *
  FROM phenotype_holdings_joined
),
phenotype_person_features_by_person AS (
  SELECT
    comparison_features.index_code,
    phenotype_person_features.person_key,
    MIN(phenotype_person_features.feature_key) AS feature_key
  FROM work.phenotype_person_features
  INNER JOIN work.comparison_features
    ON phenotype_person_features.feature_key = comparison_features.feature_key
  GROUP BY 1, 2
)
SELECT
  phenotype_holdings_distinct.index_code,
  phenotype_holdings_distinct.person_key,
  phenotype_person_features_by_person.feature_key
FROM phenotype_holdings_distinct
LEFT OUTER JOIN phenotype_person_features_by_person
  ON phenotype_holdings_distinct.index_code = phenotype_person_features_by_person.index_code
  AND phenotype_holdings_distinct.person_key = phenotype_person_features_by_person.person_key
