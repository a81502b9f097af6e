-- work.indices_present: view, version 1, compiled from models/indices/scores.py
-- The conditions that each entry has, with their points.
-- Reads: cohorts.members, indices.definitions, indices.settings, indices.weights, work.indices_masks
--   cohort [TEXT] The cohort's name in the study file.
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   index_date [DATE] Day of the entry event; null where the calendar is order or none.
--   index_name [TEXT] Name of the index: charlson, elixhauser, or one under [indices].
--   condition [TEXT] Name of the condition.
--   title [TEXT] The condition in words.
--   points [DECIMAL(18, 6)] What the condition adds to the score: its weight, or 0 where a graver one supersedes it.

SELECT
  t10.cohort,
  t10.entry_key,
  t10.person_id,
  t10.index_date,
  t10.index_name,
  t10.condition,
  t10.title,
  CASE
    WHEN t10.hierarchy
    AND (
      CAST((
        t10.mask >> (
          t10."bit" + 31
        )
      ) & 1 AS INT) = 1
    )
    THEN 0
    ELSE t10.weight
  END AS points
FROM (
  SELECT
    indices_masks.entry_key,
    indices_masks.index_name,
    indices_masks.word,
    indices_masks.mask,
    members.cohort,
    members.person_key,
    members.person_id,
    members.entry,
    members.index_date,
    members.stay_key,
    members.index_sequence,
    members.sex,
    members.age,
    settings.index_title,
    settings.weights,
    settings.hierarchy,
    settings.age_points,
    settings.description,
    definitions.condition,
    definitions.title,
    definitions.superseded_by,
    definitions."bit",
    weights.is_default,
    weights.weight
  FROM work.indices_masks AS indices_masks
  INNER JOIN cohorts.members AS members
    ON indices_masks.entry_key = members.entry_key
  INNER JOIN indices.settings AS settings
    ON members.cohort = settings.cohort AND indices_masks.index_name = settings.index_name
  INNER JOIN indices.definitions AS definitions
    ON indices_masks.index_name = definitions.index_name AND indices_masks.word = definitions.word
  INNER JOIN indices.weights AS weights
    ON indices_masks.index_name = weights.index_name
    AND settings.weights = weights.weights
    AND definitions.condition = weights.condition
) AS t10
WHERE
  CAST((
    t10.mask >> t10."bit"
  ) & 1 AS INT) = 1
