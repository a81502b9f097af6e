-- work.indices_in_window: view, version 1, compiled from models/indices/scores.py
-- For each of their entries and each condition that the person has: the diagnoses up to the window's end, and as a negative number those before its start.
-- Reads: work.indices_known, work.indices_spans
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.
--   condition_key [INT] A number for the cohort, index and condition.
--   diagnoses [BIGINT] What the row adds to the number of the condition's diagnoses that count.

WITH indices_known_distinct AS (
  SELECT DISTINCT cohort, person_key, condition_key
  FROM work.indices_known
),
indices_spans_joined AS (
  SELECT
    indices_spans.cohort,
    indices_spans.entry_key,
    indices_spans.person_key,
    indices_spans.index_stay,
    indices_spans.low,
    indices_spans.high,
    indices_known_distinct.condition_key
  FROM work.indices_spans
  INNER JOIN indices_known_distinct
    ON indices_spans.cohort = indices_known_distinct.cohort
    AND indices_spans.person_key = indices_known_distinct.person_key
),
asked AS (
  SELECT indices_spans_joined.* EXCLUDE (cohort)
  FROM indices_spans_joined
),
asked_combined AS (
  SELECT person_key, condition_key, entry_key, high AS "position", 1 AS sign
  FROM asked
  UNION ALL
  SELECT person_key, condition_key, entry_key, low - 1 AS "position", -1 AS sign
  FROM asked
),
timeline AS (
  SELECT person_key, condition_key, "position", CAST(NULL AS INT) AS change, entry_key, sign, 1 AS asks
  FROM asked_combined
  UNION ALL
  SELECT
    person_key,
    condition_key,
    "position",
    1 AS change,
    CAST(NULL AS INT) AS entry_key,
    CAST(NULL AS INT) AS sign,
    0 AS asks
  FROM work.indices_known
),
timeline_with_total AS (
  SELECT
    condition_key,
    entry_key,
    sign,
    asks,
    SUM(COALESCE(change, 0)) OVER (
      PARTITION BY person_key, condition_key
      ORDER BY "position" ASC, asks ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) AS total
  FROM timeline
)
SELECT entry_key, condition_key, sign * total AS diagnoses
FROM timeline_with_total
WHERE asks = 1
