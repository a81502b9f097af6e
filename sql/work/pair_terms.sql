-- work.pair_terms: view, version 2, compiled from models/phenotypes/pairs.py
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

WITH pair_holdings_by_key_b AS (
  SELECT
    pair_holdings.stratum,
    pair_holdings.key AS key_a,
    pair_holdings_2.key AS key_b,
    COUNT(*) AS persons_both,
    SUM(CAST(pair_holdings.first_date < pair_holdings_2.first_date AS INT)) AS a_first,
    SUM(CAST(pair_holdings.first_date > pair_holdings_2.first_date AS INT)) AS b_first,
    SUM(CAST(pair_holdings.first_date = pair_holdings_2.first_date AS INT)) AS same_day
  FROM work.pair_holdings
  INNER JOIN work.pair_holdings AS pair_holdings_2
    ON pair_holdings.stratum = pair_holdings_2.stratum
    AND pair_holdings.person_key = pair_holdings_2.person_key
    AND pair_holdings.key < pair_holdings_2.key
  GROUP BY 1, 2, 3
),
two_by_two AS (
  SELECT
    pair_holdings_by_key_b.stratum,
    pair_holdings_by_key_b.key_a,
    pair_holdings_by_key_b.key_b,
    pair_holdings_by_key_b.persons_both,
    pair_holdings_by_key_b.a_first,
    pair_holdings_by_key_b.b_first,
    pair_holdings_by_key_b.same_day,
    pair_margins.holders AS holders_a,
    pair_margins_2.holders AS holders_b,
    pair_margins.n
  FROM pair_holdings_by_key_b
  INNER JOIN work.pair_margins
    ON pair_holdings_by_key_b.stratum = pair_margins.stratum
    AND pair_holdings_by_key_b.key_a = pair_margins.key
  INNER JOIN work.pair_margins AS pair_margins_2
    ON pair_holdings_by_key_b.stratum = pair_margins_2.stratum
    AND pair_holdings_by_key_b.key_b = pair_margins_2.key
)
SELECT
  stratum,
  key_a,
  key_b,
  persons_both,
  a_first,
  b_first,
  same_day,
  persons_both * (n - holders_a - holders_b + persons_both) / n AS r,
  (
    1 - (holders_a + holders_b - persons_both * 2) / n
  ) * (persons_both * (n - holders_a - holders_b + persons_both) / n) AS pr,
  (holders_a - persons_both) * (holders_b - persons_both) / n - holders_a * holders_b / n AS s,
  (
    holders_a + holders_b - persons_both * 2
  ) / n * (
    (holders_a - persons_both) * (holders_b - persons_both) / n
  ) - (holders_a + holders_b) / n * holders_a * holders_b / n AS qs
FROM two_by_two
