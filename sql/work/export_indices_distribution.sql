-- work.export_indices_distribution: view, version 1, compiled from models/indices/exports.py
-- The entries of each cohort with each score of each index.
-- Reads: indices.scores, indices.settings
--   cohort [TEXT] The cohort's name in the study file.
--   index_name [TEXT] Name of the index: charlson, elixhauser, or one under [indices].
--   index_title [TEXT] The index in words.
--   score [DOUBLE] Sum of the conditions' points, with any age points; null if these need an age that is unknown.
--   entries [BIGINT] Entries with the score.
--   persons [BIGINT] Their persons.
--   band [TEXT] The score's group in Table 1.

WITH scores_by_score AS (
  SELECT
    scores.cohort,
    scores.index_name,
    settings.index_title,
    scores.score,
    COUNT(*) AS entries,
    COUNT(DISTINCT scores.person_id) AS persons
  FROM indices.scores
  INNER JOIN indices.settings ON scores.cohort = settings.cohort AND scores.index_name = settings.index_name
  GROUP BY 1, 2, 3, 4
)
SELECT
  cohort,
  index_name,
  index_title,
  score,
  entries,
  persons,
  CASE
    WHEN score <= 0 THEN '0 or less'
    WHEN score <= 2 THEN '1-2'
    WHEN score <= 4 THEN '3-4'
    WHEN score > 4 THEN '5+'
    ELSE 'unknown'
  END AS band
FROM scores_by_score
