-- indices.hfrs: view, version 1, compiled from models/indices/scores.py
-- Hospital Frailty Risk Score: one row per entry of the cohorts that are scored on it.
-- Reads: indices.scores
--   cohort [TEXT] The cohort's name in the study file.
--   entry_key [INT] The entry's number in cohorts.members.
--   person_id [TEXT] The person's id, exactly as given.
--   index_date [DATE] Day of the entry event; null where the calendar is order or none.
--   score [DOUBLE] Sum of the conditions' points, with any for age and sex; null if these need what is unknown.
--   band [TEXT] The score's band: low, intermediate, high.

SELECT
  cohort,
  entry_key,
  person_id,
  index_date,
  score,
  CASE index_name
    WHEN 'hfrs' THEN CASE
      WHEN score < 5 THEN 'low'
      WHEN score <= 15 THEN 'intermediate'
      WHEN score IS NOT NULL THEN 'high'
    END
  END AS band
FROM indices.scores
WHERE index_name = 'hfrs'
