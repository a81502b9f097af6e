-- indices.conditions: view, version 2, compiled from models/indices/scores.py
-- One row per cohort entry, index and condition that the entry has.
-- Reads: cohorts.members, indices.definitions, work.indices_present
--   cohort [TEXT] The cohort's name in the study file.
--   entry_key [INT] The entry's number in cohorts.members.
--   person_id [TEXT] The person's id, exactly as given.
--   index_date [DATE] Day of the entry event; null where the calendar is order or none.
--   index_name [TEXT] Name of the index: a built-in one, or one under [indices].
--   condition [TEXT] Name of the condition.
--   title [TEXT] The condition in words.
--   points [DOUBLE] What the condition adds to the score: its weight, or 0 where a graver one supersedes it.

SELECT
  members.cohort,
  members.entry_key,
  members.person_id,
  members.index_date,
  indices_present.index_name,
  indices_present.condition,
  definitions.title,
  CAST(indices_present.points AS DOUBLE) AS points
FROM cohorts.members
INNER JOIN work.indices_present ON members.entry_key = indices_present.entry_key
INNER JOIN indices.definitions
  ON indices_present.index_name = definitions.index_name
  AND indices_present.condition = definitions.condition
