-- indices.scores: view, version 2, compiled from models/indices/scores.py
-- One row per cohort entry and index, also for an entry with no condition.
-- Reads: cohorts.members, indices.settings, work.indices_points
--   cohort [TEXT] The cohort's name in the study file.
--   entry_key [INT] The entry's number in cohorts.members.
--   person_id [TEXT] The person's id, exactly as given.
--   index_date [DATE] Day of the entry event; null where the calendar is order or none.
--   index_name [TEXT] Name of the index: a built-in one, or one under [indices].
--   score [DOUBLE] Sum of the conditions' points, with any for age and sex; null if these need what is unknown.

SELECT
  members.cohort,
  members.entry_key,
  members.person_id,
  members.index_date,
  settings.index_name,
  COALESCE(indices_points.points, 0) + CASE
    WHEN settings.age_points THEN CASE settings.index_name
      WHEN 'cha2ds2_vasc' THEN CAST(members.age >= 65 AS INT) + CAST(members.age >= 75 AS INT)
      WHEN 'charlson' THEN CAST(members.age >= 50 AS INT) + CAST(members.age >= 60 AS INT) + CAST(members.age >= 70 AS INT) + CAST(members.age >= 80 AS INT)
      WHEN 'charlson_se' THEN CAST(members.age >= 50 AS INT) + CAST(members.age >= 60 AS INT) + CAST(members.age >= 70 AS INT) + CAST(members.age >= 80 AS INT)
      ELSE 0
    END
    ELSE 0
  END + CASE settings.index_name
    WHEN 'cha2ds2_vasc' THEN CAST(members.sex = 'F' AS INT) * 1
    ELSE 0
  END AS score
FROM cohorts.members
INNER JOIN indices.settings ON members.cohort = settings.cohort
LEFT OUTER JOIN work.indices_points
  ON members.entry_key = indices_points.entry_key
  AND settings.index_name = indices_points.index_name
