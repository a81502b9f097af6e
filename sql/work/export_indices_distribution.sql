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

SELECT
  t5.cohort,
  t5.index_name,
  t5.index_title,
  t5.score,
  t5.entries,
  t5.persons,
  CASE
    WHEN t5.score <= 0
    THEN '0 or less'
    WHEN t5.score <= 2
    THEN '1-2'
    WHEN t5.score <= 4
    THEN '3-4'
    WHEN t5.score > 4
    THEN '5+'
    ELSE 'unknown'
  END AS band
FROM (
  SELECT
    t4.cohort,
    t4.index_name,
    t4.index_title,
    t4.score,
    COUNT(*) AS entries,
    COUNT(DISTINCT t4.person_id) AS persons
  FROM (
    SELECT
      scores.cohort,
      scores.entry_key,
      scores.person_id,
      scores.index_date,
      scores.index_name,
      scores.score,
      settings.index_title,
      settings.weights,
      settings.hierarchy,
      settings.age_points,
      settings.description
    FROM indices.scores AS scores
    INNER JOIN indices.settings AS settings
      ON scores.cohort = settings.cohort AND scores.index_name = settings.index_name
  ) AS t4
  GROUP BY
    1,
    2,
    3,
    4
) AS t5
