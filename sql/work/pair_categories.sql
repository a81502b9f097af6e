-- work.pair_categories: table, version 2, compiled from models/phenotypes/pairs.py
-- The commonest categories.
-- Reads: settings.pairs, work.phenotype_diagnoses
--   category [TEXT] The diagnosis category.
--   persons [BIGINT] Persons of the cohort who have it.
--   key [SMALLINT] The category's number, from 0 by name.

SELECT
  t6.category,
  t6.persons,
  CAST(ROW_NUMBER() OVER (
    ORDER BY t6.category ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) - 1 AS SMALLINT) AS key
FROM (
  SELECT
    *
  FROM (
    SELECT
      t4.category,
      t4.persons,
      pairs.pair_categories,
      pairs.pair_min_persons,
      pairs.pair_age_band
    FROM (
      SELECT
        phenotype_diagnoses.category,
        COUNT(*) AS persons
      FROM work.phenotype_diagnoses AS phenotype_diagnoses
      GROUP BY
        1
    ) AS t4
    CROSS JOIN settings.pairs AS pairs
  ) AS t5
  QUALIFY
    (
      ROW_NUMBER() OVER (
        ORDER BY t5.persons DESC, t5.category ASC
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
      ) - 1
    ) < t5.pair_categories
) AS t6
