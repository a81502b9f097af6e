-- work.comparison_holders: table, version 1, compiled from models/phenotypes/comparison_groups.py
-- The persons of the cohort who have each index code in the feature period.
-- Reads: phenotypes.items, settings.index_codes, work.comparison_features, work.phenotype_holdings, work.phenotype_person_features
--   index_code [TEXT] The disease whose phenotypes are compared: a category, a range or the name of a code list.
--   person_key [INT] The person's number in store.persons.
--   feature_key [INT] The person's first feature that holds the index code; null if none does.

SELECT
  t18.index_code,
  t18.person_key,
  t15.feature_key
FROM (
  SELECT DISTINCT
    *
  FROM (
    SELECT
      t13.index_code,
      t10.person_key
    FROM (
      SELECT
        *
      FROM work.phenotype_holdings AS phenotype_holdings
      WHERE
        phenotype_holdings.in_features
    ) AS t10
    INNER JOIN (
      SELECT
        index_codes.index_code,
        items.item_key
      FROM settings.index_codes AS index_codes
      INNER JOIN phenotypes.items AS items
        ON index_codes.category = items.category
    ) AS t13
      ON t10.item_key = t13.item_key
  ) AS t16
) AS t18
LEFT OUTER JOIN (
  SELECT
    t11.index_code,
    t11.person_key,
    MIN(t11.feature_key) AS feature_key
  FROM (
    SELECT
      phenotype_person_features.person_key,
      phenotype_person_features.feature_key,
      comparison_features.index_code,
      comparison_features.cluster
    FROM work.phenotype_person_features AS phenotype_person_features
    INNER JOIN work.comparison_features AS comparison_features
      ON phenotype_person_features.feature_key = comparison_features.feature_key
  ) AS t11
  GROUP BY
    1,
    2
) AS t15
  ON t18.index_code = t15.index_code
  AND t18.person_key = t15.person_key
