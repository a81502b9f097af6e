-- work.pair_persons: table, version 1, compiled from models/pairs.py
-- The stratum of each person of the cohort. An unknown sex or age is a value of its own.
-- Reads: settings.pairs, work.comparison_persons
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   stratum [INT] The number of the person's sex and age band, from 0.

SELECT
  comparison_persons.person_key,
  t7.stratum
FROM work.comparison_persons AS comparison_persons
CROSS JOIN settings.pairs AS pairs
INNER JOIN (
  SELECT
    t5.sex,
    t5.band,
    CAST(ROW_NUMBER() OVER (
      ORDER BY t5.sex ASC, t5.band ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1 AS INT) AS stratum
  FROM (
    SELECT DISTINCT
      t4.sex,
      t4.band
    FROM (
      SELECT
        comparison_persons.person_key,
        comparison_persons.sex,
        CAST(FLOOR(comparison_persons.age / pairs.age_band) AS BIGINT) AS band
      FROM work.comparison_persons AS comparison_persons
      CROSS JOIN settings.pairs AS pairs
    ) AS t4
  ) AS t5
) AS t7
  ON comparison_persons.sex IS NOT DISTINCT FROM t7.sex
  AND t7.band IS NOT DISTINCT FROM t7.band
