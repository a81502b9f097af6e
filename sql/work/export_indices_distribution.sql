-- work.export_indices_distribution: view, version 1, compiled from models/indices/exports.py
-- The entries of each cohort with each score of each index.
-- Reads: indices.scores, indices.settings
--   cohort [TEXT] The cohort's name in the study file.
--   index_name [TEXT] Name of the index: a built-in one, or one under [indices].
--   score [DOUBLE] Sum of the conditions' points, with any for age and sex; null if these need what is unknown.
--   entries [BIGINT] Entries with the score.
--   persons [BIGINT] Their persons.

SELECT
  scores.cohort,
  scores.index_name,
  scores.score,
  COUNT(*) AS entries,
  COUNT(DISTINCT scores.person_id) AS persons
FROM indices.scores
SEMI JOIN indices.settings ON scores.cohort = settings.cohort AND scores.index_name = settings.index_name
GROUP BY 1, 2, 3
