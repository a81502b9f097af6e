-- work.pair_estimates: table, version 2, compiled from models/phenotypes/pairs.py
-- The listed pairs, with their adjusted odds ratios.
-- Reads: settings.pairs, work.pair_expected, work.pair_sums
--   key_a [SMALLINT] The first category's number.
--   key_b [SMALLINT] The second category's number, which is higher.
--   persons_both [BIGINT] Persons who have both.
--   a_first [BIGINT] Persons whose first day with category_a is before their first with category_b.
--   b_first [BIGINT] Persons whose first day with category_b is before their first with category_a.
--   same_day [BIGINT] Persons who first have both on one day. All three are null without dates.
--   expected [DOUBLE] Persons who would have both by chance, given age and sex.
--   variance [DOUBLE] The variance of that count.
--   adjusted_odds_ratio [DOUBLE] Mantel-Haenszel odds ratio over the strata of age and sex; null if 0 or infinite.
--   adjusted_lower [DOUBLE] Its lower 95% limit (Robins, Breslow and Greenland).
--   adjusted_upper [DOUBLE] Its upper 95% limit.

WITH mantel_haenszel_sums AS (
  SELECT
    pair_expected.key_a,
    pair_expected.key_b,
    COALESCE(pair_sums.persons_both, 0) AS persons_both,
    COALESCE(pair_sums.a_first, 0) AS a_first,
    COALESCE(pair_sums.b_first, 0) AS b_first,
    COALESCE(pair_sums.same_day, 0) AS same_day,
    pair_expected.expected,
    pair_expected.variance,
    pair_sums.pr,
    NULLIF(pair_sums.r, 0) AS r,
    CASE WHEN pair_expected.expected + pair_sums.s > 3e-08 THEN pair_expected.expected + pair_sums.s END AS s,
    pair_expected.qs_without + pair_sums.qs AS qs
  FROM work.pair_expected
  LEFT OUTER JOIN work.pair_sums
    ON pair_expected.key_a = pair_sums.key_a AND pair_expected.key_b = pair_sums.key_b
  CROSS JOIN settings.pairs
  WHERE pair_sums.persons_both >= pairs.pair_min_persons OR pair_expected.expected >= pairs.pair_min_persons
),
odds_ratios AS (
  SELECT
    key_a,
    key_b,
    persons_both,
    a_first,
    b_first,
    same_day,
    expected,
    variance,
    r / s AS ratio,
    EXP(
      SQRT(ABS(pr / (r * 2 * r) + (s - qs + r - pr) / (r * 2 * s) + qs / (s * 2 * s))) * 1.959963984540054
    ) AS margin
  FROM mantel_haenszel_sums
)
SELECT
  key_a,
  key_b,
  persons_both,
  a_first,
  b_first,
  same_day,
  expected,
  variance,
  ratio AS adjusted_odds_ratio,
  ratio / margin AS adjusted_lower,
  ratio * margin AS adjusted_upper
FROM odds_ratios
