-- work.risk_horizon: view, version 2, compiled from models/risk/instances.py
-- Where the data end. A window that runs past it would keep only those who die in it, so it keeps nobody.
-- Reads: store.persons, store.source
--   records_to [DATE] Last day on which anyone's events are recorded; null for a shifted calendar.
--   deaths_to [DATE] Last day on which anyone is known to live; null for a shifted calendar.

WITH persons_with_last_alive AS (
  SELECT MAX(observed_to) AS last_record, MAX(followed_to) FILTER(WHERE death_date IS NULL) AS last_alive
  FROM store.persons
)
SELECT
  CASE
    WHEN source.calendar <> 'shifted' THEN COALESCE(source.data_end, persons_with_last_alive.last_record)
  END AS records_to,
  CASE
    WHEN source.calendar <> 'shifted' THEN COALESCE(
      persons_with_last_alive.last_alive,
      COALESCE(source.data_end, persons_with_last_alive.last_record)
    )
  END AS deaths_to
FROM persons_with_last_alive
CROSS JOIN store.source
