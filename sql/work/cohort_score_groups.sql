-- work.cohort_score_groups: view, version 1, compiled from models/cohorts/table1.py
-- Each score with its group. Where some weight is a fraction, the groups' names leave no gap between them.
-- Reads: indices.scores, indices.settings, indices.weights
--   cohort [TEXT] The cohort's name in the study file.
--   entry_key [INT] The entry's number in cohorts.members.
--   person_id [TEXT] The person's id, exactly as given.
--   index_name [TEXT] Name of the index: a built-in one, or one under [indices].
--   score [DOUBLE] Sum of the conditions' points, with any for age and sex; null if these need what is unknown.
--   score_group [TEXT] The range that holds the score.

WITH weights_distinct AS (
  SELECT DISTINCT index_name, weights
  FROM indices.weights
  WHERE weight <> CAST(FLOOR(weight) AS DECIMAL(18, 6))
),
settings_joined AS (
  SELECT settings.cohort, settings.index_name, settings.weights
  FROM indices.settings
  INNER JOIN weights_distinct
    ON settings.index_name = weights_distinct.index_name
    AND settings.weights = weights_distinct.weights
)
SELECT
  scores.cohort,
  scores.entry_key,
  scores.person_id,
  scores.index_name,
  scores.score,
  COALESCE(
    CASE scores.index_name
      WHEN 'hfrs' THEN CASE
        WHEN scores.score < 5 THEN 'low'
        WHEN scores.score <= 15 THEN 'intermediate'
        WHEN scores.score IS NOT NULL THEN 'high'
      END
    END,
    CASE
      WHEN settings_joined.weights IS NULL THEN CASE
        WHEN scores.score <= 0 THEN '0 or less'
        WHEN scores.score <= 2 THEN '1-2'
        WHEN scores.score <= 4 THEN '3-4'
        WHEN scores.score > 4 THEN '5+'
        ELSE 'unknown'
      END
      ELSE CASE
        WHEN scores.score <= 0 THEN '0 or less'
        WHEN scores.score <= 2 THEN 'over 0 to 2'
        WHEN scores.score <= 4 THEN 'over 2 to 4'
        WHEN scores.score > 4 THEN 'over 4'
        ELSE 'unknown'
      END
    END
  ) AS score_group
FROM indices.scores
LEFT OUTER JOIN settings_joined
  ON scores.cohort = settings_joined.cohort
  AND scores.index_name = settings_joined.index_name
