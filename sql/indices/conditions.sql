-- indices.conditions: view, version 1, compiled from models/indices/scores.py
-- One row per cohort entry, index and condition that the entry has.
-- Reads: work.indices_present
--   cohort [TEXT] The cohort's name in the study file.
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   index_date [DATE] Day of the entry event; null where the calendar is order or none.
--   index_name [TEXT] Name of the index: charlson, elixhauser, or one under [indices].
--   condition [TEXT] Name of the condition.
--   title [TEXT] The condition in words.
--   points [DOUBLE] What the condition adds to the score: its weight, or 0 where a graver one supersedes it.

SELECT
  indices_present.cohort,
  indices_present.entry_key,
  indices_present.person_id,
  indices_present.index_date,
  indices_present.index_name,
  indices_present.condition,
  indices_present.title,
  CAST(indices_present.points AS DOUBLE) AS points
FROM work.indices_present AS indices_present
