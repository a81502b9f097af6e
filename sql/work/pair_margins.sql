-- work.pair_margins: table, version 1, compiled from models/phenotypes/pairs.py
-- The margins of the 2x2 tables, in each stratum.
-- Reads: work.pair_holdings, work.pair_persons
--   stratum [INT] The number of the person's sex and age band, from 0.
--   key [SMALLINT] The category's number, from 0 by name.
--   holders [DOUBLE] Persons of the stratum who have the category.
--   n [DOUBLE] Persons of the stratum.

SELECT
  t4.stratum,
  t4.key,
  t4.holders,
  t5.n
FROM (
  SELECT
    pair_holdings.stratum,
    pair_holdings.key,
    CAST(COUNT(*) AS DOUBLE) AS holders
  FROM work.pair_holdings AS pair_holdings
  GROUP BY
    1,
    2
) AS t4
INNER JOIN (
  SELECT
    pair_persons.stratum,
    CAST(COUNT(*) AS DOUBLE) AS n
  FROM work.pair_persons AS pair_persons
  GROUP BY
    1
) AS t5
  ON t4.stratum = t5.stratum
