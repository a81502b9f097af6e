-- work.pair_expected: view, version 2, compiled from models/phenotypes/pairs.py
-- What the margins alone say about each pair.
-- Reads: work.pair_margins
--   key_a [SMALLINT] The first category's number.
--   key_b [SMALLINT] The second category's number, which is higher.
--   expected [DOUBLE] Persons who would have both by chance, given age and sex.
--   variance [DOUBLE] The variance of that count.
--   qs_without [DOUBLE] The sum of (1 - P) * S if nobody had both.

SELECT
  pair_margins.key AS key_a,
  pair_margins_2.key AS key_b,
  CAST(SUM(
    CAST(pair_margins.holders * pair_margins_2.holders / pair_margins.n * 4294967296 AS BIGINT)
  ) AS DOUBLE) / 4294967296 AS expected,
  CAST(SUM(
    CAST(pair_margins.holders * (
      pair_margins.n - pair_margins.holders
    ) * pair_margins_2.holders * (
      pair_margins.n - pair_margins_2.holders
    ) / (pair_margins.n * pair_margins.n * GREATEST(pair_margins.n - 1, 1)) * 4294967296 AS BIGINT)
  ) AS DOUBLE) / 4294967296 AS variance,
  CAST(SUM(
    CAST((
      pair_margins.holders + pair_margins_2.holders
    ) / pair_margins.n * pair_margins.holders * pair_margins_2.holders / pair_margins.n * 4294967296 AS BIGINT)
  ) AS DOUBLE) / 4294967296 AS qs_without
FROM work.pair_margins
INNER JOIN work.pair_margins AS pair_margins_2
  ON pair_margins.stratum = pair_margins_2.stratum
  AND pair_margins.key < pair_margins_2.key
GROUP BY 1, 2
