-- work.pair_expected: view, version 1, compiled from models/phenotypes/pairs.py
-- What the margins alone say about each pair.
-- Reads: work.pair_margins
--   key_a [SMALLINT] The first category's number.
--   key_b [SMALLINT] The second category's number, which is higher.
--   expected [DOUBLE] Persons who would have both by chance, given age and sex.
--   variance [DOUBLE] The variance of that count.
--   qs_without [DOUBLE] The sum of (1 - P) * S if nobody had both.

SELECT
  t5.key_a,
  t5.key_b,
  CAST(SUM(
    CAST((
      (
        t5.holders_a * t5.holders_b
      ) / t5.n
    ) * 4294967296 AS BIGINT)
  ) AS DOUBLE) / 4294967296 AS expected,
  CAST(SUM(
    CAST((
      (
        t5.holders_a * (
          t5.n - t5.holders_a
        ) * t5.holders_b * (
          t5.n - t5.holders_b
        )
      ) / (
        t5.n * t5.n * GREATEST(t5.n - 1, 1)
      )
    ) * 4294967296 AS BIGINT)
  ) AS DOUBLE) / 4294967296 AS variance,
  CAST(SUM(
    CAST((
      (
        (
          (
            t5.holders_a + t5.holders_b
          ) / t5.n
        ) * t5.holders_a * t5.holders_b
      ) / t5.n
    ) * 4294967296 AS BIGINT)
  ) AS DOUBLE) / 4294967296 AS qs_without
FROM (
  SELECT
    t4.stratum,
    t4.key_a,
    t4.holders_a,
    t4.n,
    t3.stratum AS stratum_right,
    t3.key_b,
    t3.holders_b
  FROM (
    SELECT
      pair_margins.stratum,
      pair_margins.key AS key_a,
      pair_margins.holders AS holders_a,
      pair_margins.n
    FROM work.pair_margins AS pair_margins
  ) AS t4
  INNER JOIN (
    SELECT
      pair_margins.stratum,
      pair_margins.key AS key_b,
      pair_margins.holders AS holders_b
    FROM work.pair_margins AS pair_margins
  ) AS t3
    ON t4.stratum = t3.stratum AND t4.key_a < t3.key_b
) AS t5
GROUP BY
  1,
  2
