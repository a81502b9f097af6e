-- work.risk_horizon: view, version 1, compiled from models/risk/instances.py
-- Where the data end. A window that runs past it would keep only those who die in it, so it keeps nobody.
-- Reads: store.persons, store.source
--   records_to [DATE] Last day on which anyone's events are recorded; null for a shifted calendar.
--   deaths_to [DATE] Last day on which anyone is known to live; null for a shifted calendar.

SELECT
  CASE
    WHEN source.calendar <> 'shifted'
    THEN COALESCE(source.data_end, t4.last_record)
    ELSE NULL
  END AS records_to,
  CASE
    WHEN source.calendar <> 'shifted'
    THEN COALESCE(t4.last_alive, COALESCE(source.data_end, t4.last_record))
    ELSE NULL
  END AS deaths_to
FROM (
  SELECT
    MAX(persons.observed_to) AS last_record,
    MAX(persons.followed_to) FILTER(WHERE
      persons.death_date IS NULL) AS last_alive
  FROM store.persons AS persons
) AS t4
CROSS JOIN store.source AS source
