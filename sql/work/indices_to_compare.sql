-- work.indices_to_compare: view, version 1, compiled from models/indices/scores.py
-- The same under the code lists that the cohort does not take, for the entries whose conditions then differ.
-- Reads: cohorts.members, indices.settings, work.indices_differing, work.indices_found
--   index_name [TEXT] Name of the index: a built-in one, or one under [indices].
--   condition [TEXT] Name of the condition.
--   weights [TEXT] Name of the set of weights.
--   hierarchy [BOOLEAN] Whether a mild condition gives no points beside its graver form.
--   id [INT] The entry's number in cohorts.members.

WITH indices_found_filtered AS (
  SELECT *
  FROM work.indices_found
  WHERE variant <> 'used'
)
SELECT
  indices_found_filtered.index_name,
  indices_found_filtered.condition,
  settings.weights,
  settings.hierarchy,
  indices_found_filtered.entry_key AS id
FROM indices_found_filtered
INNER JOIN work.indices_differing
  ON indices_found_filtered.entry_key = indices_differing.entry_key
  AND indices_found_filtered.index_name = indices_differing.index_name
INNER JOIN cohorts.members ON indices_found_filtered.entry_key = members.entry_key
INNER JOIN indices.settings
  ON members.cohort = settings.cohort
  AND indices_found_filtered.index_name = settings.index_name
