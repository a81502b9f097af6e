-- work.pair_categories: table, version 2, compiled from models/phenotypes/pairs.py
-- The commonest categories.
-- Reads: settings.pairs, work.phenotype_diagnoses
--   category [TEXT] The diagnosis category.
--   persons [BIGINT] Persons of the cohort who have it.
--   key [SMALLINT] The category's number, from 0 by name.

WITH phenotype_diagnoses_by_category AS (
  SELECT category, COUNT(*) AS persons
  FROM work.phenotype_diagnoses
  GROUP BY 1
),
phenotype_diagnoses_joined AS (
  SELECT
    phenotype_diagnoses_by_category.category,
    phenotype_diagnoses_by_category.persons,
    pairs.pair_categories,
    pairs.pair_min_persons,
    pairs.pair_age_band
  FROM phenotype_diagnoses_by_category
  CROSS JOIN settings.pairs
),
phenotype_diagnoses_ranked AS (
  SELECT *
  FROM phenotype_diagnoses_joined
  QUALIFY
    ROW_NUMBER() OVER (
      ORDER BY phenotype_diagnoses_joined.persons DESC, phenotype_diagnoses_joined.category ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1 < phenotype_diagnoses_joined.pair_categories
)
SELECT
  category,
  persons,
  CAST(ROW_NUMBER() OVER (ORDER BY category ASC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) - 1 AS SMALLINT) AS key
FROM phenotype_diagnoses_ranked
