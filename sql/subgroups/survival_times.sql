-- subgroups.survival_times: view, version 3, compiled from models/subgroups/outcomes.py
-- Each person's follow-up from each origin. Empty where the source has no dates.
-- Reads: settings.subgroup_follow_up, work.subgroup_follow_up
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   age [BIGINT] Age in completed years at the index date.
--   sex [TEXT] F, M, or null where unknown.
--   origin [TEXT] landmark: from the end of the diagnosis window, among those still followed. index: from the index date, as published. It rewards living long enough to be diagnosed, so is given only with follow_from_index.
--   days [BIGINT] Days from the origin to death or the end of follow-up.
--   event [BOOLEAN] Whether follow-up ends in death.

WITH subgroup_follow_up_joined AS (
  SELECT
    subgroup_follow_up.index_code,
    subgroup_follow_up.person_key,
    subgroup_follow_up.person_id,
    subgroup_follow_up.index_date,
    subgroup_follow_up.window_end,
    subgroup_follow_up.sex,
    subgroup_follow_up.age,
    subgroup_follow_up.death_date,
    subgroup_follow_up.followed_to,
    subgroup_follow_up_2.follow_to,
    subgroup_follow_up_2.follow_from_index
  FROM work.subgroup_follow_up
  CROSS JOIN settings.subgroup_follow_up AS subgroup_follow_up_2
)
SELECT
  index_code,
  person_key,
  person_id,
  age,
  sex,
  'landmark' AS origin,
  DATE_DIFF('DAY', window_end, followed_to) AS days,
  COALESCE(death_date <= followed_to, FALSE) AS event
FROM subgroup_follow_up_joined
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
FROM subgroup_follow_up_joined
WHERE followed_to >= index_date AND follow_from_index
