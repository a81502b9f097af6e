-- work.indices_to_score: view, version 1, compiled from models/indices/scores.py
-- The conditions of each entry, with the weights and hierarchy of its cohort, as indices.points takes them.
-- Reads: cohorts.members, indices.settings, work.indices_found
--   index_name [TEXT] Name of the index: a built-in one, or one under [indices].
--   condition [TEXT] Name of the condition.
--   weights [TEXT] Name of the set of weights.
--   hierarchy [BOOLEAN] Whether a mild condition gives no points beside its graver form.
--   id [INT] The entry's number in cohorts.members.

WITH indices_found_filtered AS (
  SELECT *
  FROM work.indices_found
  WHERE variant <> 'other'
)
SELECT
  indices_found_filtered.index_name,
  indices_found_filtered.condition,
  settings.weights,
  settings.hierarchy,
  indices_found_filtered.entry_key AS id
FROM indices_found_filtered
INNER JOIN cohorts.members ON indices_found_filtered.entry_key = members.entry_key
INNER JOIN indices.settings
  ON members.cohort = settings.cohort
  AND indices_found_filtered.index_name = settings.index_name
