-- work.indices_in_index_stay: view, version 2, compiled from models/indices/scores.py
-- An index stay that counts adds its diagnoses from before the window, and those of a later discharge. One that does not takes its own out.
-- Reads: cohorts.index_stays, store.stays, work.indices_numbered, work.indices_placed, work.indices_spans
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.
--   condition_key [INT] A number for the cohort, index and condition.
--   diagnoses [BIGINT] What the row adds to the number of the condition's diagnoses that count.

WITH indices_spans_joined AS (
  SELECT
    indices_spans.cohort,
    indices_spans.entry_key,
    indices_spans.index_stay,
    indices_spans.low,
    indices_spans.high,
    index_stays.stay_key,
    stays.end_date
  FROM work.indices_spans
  INNER JOIN cohorts.index_stays ON indices_spans.entry_key = index_stays.entry_key
  INNER JOIN store.stays ON index_stays.stay_key = stays.stay_key
),
indices_placed_joined AS (
  SELECT
    indices_placed.person_key,
    indices_placed.stay_key,
    indices_placed.code_key,
    indices_placed.date,
    indices_placed.role,
    indices_placed.present_on_admission,
    indices_placed."position",
    indices_spans_joined.cohort,
    indices_spans_joined.entry_key,
    indices_spans_joined.index_stay,
    indices_spans_joined.low,
    indices_spans_joined.high,
    indices_spans_joined.end_date
  FROM work.indices_placed
  INNER JOIN indices_spans_joined ON indices_placed.stay_key = indices_spans_joined.stay_key
),
indices_placed_filtered AS (
  SELECT *
  FROM indices_placed_joined
  WHERE
    CASE WHEN "position" <= high THEN index_stay = ("position" < low) ELSE index_stay AND date = end_date END
)
SELECT
  indices_placed_filtered.entry_key,
  indices_numbered.condition_key,
  CAST(CASE WHEN indices_placed_filtered.index_stay THEN 1 ELSE -1 END AS BIGINT) AS diagnoses
FROM indices_placed_filtered
INNER JOIN work.indices_numbered
  ON indices_placed_filtered.cohort = indices_numbered.cohort
  AND indices_placed_filtered.code_key = indices_numbered.code_key
WHERE
  NOT COALESCE(indices_numbered.secondary_only AND indices_placed_filtered.role = 'primary', FALSE)
  AND COALESCE(
    indices_numbered.on_admission = COALESCE(indices_placed_filtered.present_on_admission, TRUE),
    TRUE
  )
