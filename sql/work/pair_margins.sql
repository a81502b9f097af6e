-- work.pair_margins: table, version 2, compiled from models/phenotypes/pairs.py
-- The margins of the 2x2 tables, in each stratum.
-- Reads: work.pair_holdings, work.pair_persons
--   stratum [INT] The number of the person's sex and age band, from 0.
--   key [SMALLINT] The category's number, from 0 by name.
--   holders [DOUBLE] Persons of the stratum who have the category.
--   n [DOUBLE] Persons of the stratum.

WITH pair_holdings_by_key AS (
  SELECT stratum, key, CAST(COUNT(*) AS DOUBLE) AS holders
  FROM work.pair_holdings
  GROUP BY 1, 2
),
pair_persons_by_stratum AS (
  SELECT stratum, CAST(COUNT(*) AS DOUBLE) AS n
  FROM work.pair_persons
  GROUP BY 1
)
SELECT
  pair_holdings_by_key.stratum,
  pair_holdings_by_key.key,
  pair_holdings_by_key.holders,
  pair_persons_by_stratum.n
FROM pair_holdings_by_key
INNER JOIN pair_persons_by_stratum ON pair_holdings_by_key.stratum = pair_persons_by_stratum.stratum
