-- work.pair_terms: view, version 1, compiled from models/phenotypes/pairs.py
-- Each pair's terms in each stratum where somebody has both. A refresh reads it one stratum at a time.
-- Reads: work.pair_holdings, work.pair_margins
--   stratum [INT] The number of the person's sex and age band, from 0.
--   key_a [SMALLINT] The first category's number.
--   key_b [SMALLINT] The second category's number, which is higher.
--   persons_both [BIGINT] Persons who have both.
--   a_first [BIGINT] Persons whose first day with category_a is before their first with category_b.
--   b_first [BIGINT] Persons whose first day with category_b is before their first with category_a.
--   same_day [BIGINT] Persons who first have both on one day. All three are null without dates.
--   r [DOUBLE] The sum of R = both * neither / n over the strata.
--   pr [DOUBLE] The sum of P * R, where P = (both + neither) / n.
--   s [DOUBLE] What the persons with both add to the sum of S = only a * only b / n.
--   qs [DOUBLE] What they add to the sum of (1 - P) * S.

SELECT
  t12.stratum,
  t12.key_a,
  t12.key_b,
  t12.persons_both,
  t12.a_first,
  t12.b_first,
  t12.same_day,
  (
    t12.persons_both * (
      (
        (
          t7.n - t7.holders_a
        ) - t6.holders_b
      ) + t12.persons_both
    )
  ) / t7.n AS r,
  (
    1 - (
      (
        (
          t7.holders_a + t6.holders_b
        ) - (
          t12.persons_both * 2
        )
      ) / t7.n
    )
  ) * (
    (
      t12.persons_both * (
        (
          (
            t7.n - t7.holders_a
          ) - t6.holders_b
        ) + t12.persons_both
      )
    ) / t7.n
  ) AS pr,
  (
    (
      (
        t7.holders_a - t12.persons_both
      ) * (
        t6.holders_b - t12.persons_both
      )
    ) / t7.n
  ) - (
    (
      t7.holders_a * t6.holders_b
    ) / t7.n
  ) AS s,
  (
    (
      (
        (
          t7.holders_a + t6.holders_b
        ) - (
          t12.persons_both * 2
        )
      ) / t7.n
    ) * (
      (
        (
          t7.holders_a - t12.persons_both
        ) * (
          t6.holders_b - t12.persons_both
        )
      ) / t7.n
    )
  ) - (
    (
      (
        (
          t7.holders_a + t6.holders_b
        ) / t7.n
      ) * t7.holders_a * t6.holders_b
    ) / t7.n
  ) AS qs
FROM (
  SELECT
    t10.stratum,
    t10.key_a,
    t10.key_b,
    COUNT(*) AS persons_both,
    SUM(CAST(t10.first_date_a < t10.first_date_b AS INT)) AS a_first,
    SUM(CAST(t10.first_date_a > t10.first_date_b AS INT)) AS b_first,
    SUM(CAST(t10.first_date_a = t10.first_date_b AS INT)) AS same_day
  FROM (
    SELECT
      t8.stratum,
      t8.person_key,
      t8.key_a,
      t8.first_date_a,
      t9.stratum AS stratum_right,
      t9.person_key AS person_key_right,
      t9.key_b,
      t9.first_date_b
    FROM (
      SELECT
        pair_holdings.stratum,
        pair_holdings.person_key,
        pair_holdings.key AS key_a,
        pair_holdings.first_date AS first_date_a
      FROM work.pair_holdings AS pair_holdings
    ) AS t8
    INNER JOIN (
      SELECT
        pair_holdings.stratum,
        pair_holdings.person_key,
        pair_holdings.key AS key_b,
        pair_holdings.first_date AS first_date_b
      FROM work.pair_holdings AS pair_holdings
    ) AS t9
      ON t8.stratum = t9.stratum
      AND t8.person_key = t9.person_key
      AND t8.key_a < t9.key_b
  ) AS t10
  GROUP BY
    1,
    2,
    3
) AS t12
INNER JOIN (
  SELECT
    pair_margins.stratum,
    pair_margins.key AS key_a,
    pair_margins.holders AS holders_a,
    pair_margins.n
  FROM work.pair_margins AS pair_margins
) AS t7
  ON t12.stratum = t7.stratum AND t12.key_a = t7.key_a
INNER JOIN (
  SELECT
    pair_margins.stratum,
    pair_margins.key AS key_b,
    pair_margins.holders AS holders_b
  FROM work.pair_margins AS pair_margins
) AS t6
  ON t12.stratum = t6.stratum AND t12.key_b = t6.key_b
