-- work.pair_persons: table, version 2, compiled from models/phenotypes/pairs.py
-- The stratum of each person of the cohort. An unknown sex or age is a value of its own.
-- Reads: settings.pairs, work.comparison_persons
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   stratum [INT] The number of the person's sex and age band, from 0.

WITH comparison_persons_with_band AS (
  SELECT
    comparison_persons.person_key,
    comparison_persons.sex,
    CAST(FLOOR(comparison_persons.age / pairs.pair_age_band) AS BIGINT) AS band
  FROM work.comparison_persons
  CROSS JOIN settings.pairs
)
SELECT
  person_key,
  CAST(DENSE_RANK() OVER (
    ORDER BY sex ASC, band ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) - 1 AS INT) AS stratum
FROM comparison_persons_with_band
