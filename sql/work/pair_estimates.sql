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

SELECT
  t6.key_a,
  t6.key_b,
  COALESCE(t6.persons_both, 0) AS persons_both,
  COALESCE(t6.a_first, 0) AS a_first,
  COALESCE(t6.b_first, 0) AS b_first,
  COALESCE(t6.same_day, 0) AS same_day,
  t6.expected,
  t6.variance,
  NULLIF(t6.r, 0) / CASE
    WHEN (
      t6.expected + t6.s
    ) > 3e-08
    THEN t6.expected + t6.s
    ELSE NULL
  END AS adjusted_odds_ratio,
  (
    NULLIF(t6.r, 0) / CASE
      WHEN (
        t6.expected + t6.s
      ) > 3e-08
      THEN t6.expected + t6.s
      ELSE NULL
    END
  ) / EXP(
    SQRT(
      ABS(
        (
          t6.pr / (
            NULLIF(t6.r, 0) * 2 * NULLIF(t6.r, 0)
          )
        ) + (
          (
            (
              (
                CASE
                  WHEN (
                    t6.expected + t6.s
                  ) > 3e-08
                  THEN t6.expected + t6.s
                  ELSE NULL
                END - (
                  t6.qs_without + t6.qs
                )
              ) + NULLIF(t6.r, 0)
            ) - t6.pr
          ) / (
            NULLIF(t6.r, 0) * 2 * CASE
              WHEN (
                t6.expected + t6.s
              ) > 3e-08
              THEN t6.expected + t6.s
              ELSE NULL
            END
          )
        ) + (
          (
            t6.qs_without + t6.qs
          ) / (
            CASE
              WHEN (
                t6.expected + t6.s
              ) > 3e-08
              THEN t6.expected + t6.s
              ELSE NULL
            END * 2 * CASE
              WHEN (
                t6.expected + t6.s
              ) > 3e-08
              THEN t6.expected + t6.s
              ELSE NULL
            END
          )
        )
      )
    ) * 1.959963984540054
  ) AS adjusted_lower,
  (
    NULLIF(t6.r, 0) / CASE
      WHEN (
        t6.expected + t6.s
      ) > 3e-08
      THEN t6.expected + t6.s
      ELSE NULL
    END
  ) * EXP(
    SQRT(
      ABS(
        (
          t6.pr / (
            NULLIF(t6.r, 0) * 2 * NULLIF(t6.r, 0)
          )
        ) + (
          (
            (
              (
                CASE
                  WHEN (
                    t6.expected + t6.s
                  ) > 3e-08
                  THEN t6.expected + t6.s
                  ELSE NULL
                END - (
                  t6.qs_without + t6.qs
                )
              ) + NULLIF(t6.r, 0)
            ) - t6.pr
          ) / (
            NULLIF(t6.r, 0) * 2 * CASE
              WHEN (
                t6.expected + t6.s
              ) > 3e-08
              THEN t6.expected + t6.s
              ELSE NULL
            END
          )
        ) + (
          (
            t6.qs_without + t6.qs
          ) / (
            CASE
              WHEN (
                t6.expected + t6.s
              ) > 3e-08
              THEN t6.expected + t6.s
              ELSE NULL
            END * 2 * CASE
              WHEN (
                t6.expected + t6.s
              ) > 3e-08
              THEN t6.expected + t6.s
              ELSE NULL
            END
          )
        )
      )
    ) * 1.959963984540054
  ) AS adjusted_upper
FROM (
  SELECT
    pair_expected.key_a,
    pair_expected.key_b,
    pair_expected.expected,
    pair_expected.variance,
    pair_expected.qs_without,
    pair_sums.key_a AS key_a_right,
    pair_sums.key_b AS key_b_right,
    pair_sums.persons_both,
    pair_sums.a_first,
    pair_sums.b_first,
    pair_sums.same_day,
    pair_sums.r,
    pair_sums.pr,
    pair_sums.s,
    pair_sums.qs,
    pairs.pair_categories,
    pairs.pair_min_persons,
    pairs.pair_age_band
  FROM work.pair_expected AS pair_expected
  LEFT OUTER JOIN work.pair_sums AS pair_sums
    ON pair_expected.key_a = pair_sums.key_a AND pair_expected.key_b = pair_sums.key_b
  CROSS JOIN settings.pairs AS pairs
) AS t6
WHERE
  (
    t6.persons_both >= t6.pair_min_persons
  )
  OR (
    t6.expected >= t6.pair_min_persons
  )
