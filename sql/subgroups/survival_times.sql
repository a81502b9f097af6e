-- subgroups.survival_times: view, version 2, compiled from models/subgroups/outcomes.py
-- Each person's follow-up from both origins. Empty where the source has no dates.
-- Reads: work.subgroup_follow_up
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   age [BIGINT] Age in completed years at the index date.
--   sex [TEXT] F, M, or null where unknown.
--   origin [TEXT] landmark: from the end of the diagnosis window, among those still followed. index: from the index date, as published; descriptive only, since it rewards living long enough to be diagnosed.
--   days [BIGINT] Days from the origin to death or the end of follow-up.
--   event [BOOLEAN] Whether follow-up ends in death.

SELECT
  index_code,
  person_key,
  person_id,
  age,
  sex,
  'landmark' AS origin,
  DATE_DIFF('DAY', window_end, followed_to) AS days,
  COALESCE(death_date <= followed_to, FALSE) AS event
FROM work.subgroup_follow_up
WHERE followed_to >= window_end
UNION ALL
SELECT
  index_code,
  person_key,
  person_id,
  age,
  sex,
  'index' AS origin,
  DATE_DIFF('DAY', index_date, followed_to) AS days,
  COALESCE(death_date <= followed_to, FALSE) AS event
FROM work.subgroup_follow_up
WHERE followed_to >= index_date
