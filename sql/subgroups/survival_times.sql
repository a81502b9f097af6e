-- subgroups.survival_times: view, version 1, compiled from models/subgroups/outcomes.py
-- Each person's follow-up from both origins. Empty where the source has no dates.
-- Reads: store.persons, subgroups.cohort
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   age [BIGINT] Age in completed years at the index date.
--   sex [TEXT] F, M, or null where unknown.
--   origin [TEXT] landmark: from the end of the diagnosis window, among those still followed. index: from the index date, as published; descriptive only, since it rewards living long enough to be diagnosed.
--   days [BIGINT] Days from the origin to death or the end of follow-up.
--   event [BOOLEAN] Whether follow-up ends in death.

WITH t5 AS (
  SELECT
    cohort.index_code,
    cohort.person_key,
    cohort.person_id,
    cohort.index_date,
    cohort.window_end,
    cohort.sex,
    cohort.age,
    cohort.age_band,
    t4.death_date,
    t4.followed_to
  FROM subgroups.cohort AS cohort
  INNER JOIN (
    SELECT
      persons.person_key,
      persons.death_date,
      persons.followed_to
    FROM store.persons AS persons
  ) AS t4
    ON cohort.person_key = t4.person_key
)
SELECT
  *
FROM (
  SELECT
    t6.index_code,
    t6.person_key,
    t6.person_id,
    t6.age,
    t6.sex,
    'landmark' AS origin,
    DATE_DIFF('DAY', t6.window_end, t6.followed_to) AS days,
    COALESCE(t6.death_date <= t6.followed_to, FALSE) AS event
  FROM t5 AS t6
  WHERE
    t6.followed_to >= t6.window_end
) AS t7
UNION ALL
SELECT
  *
FROM (
  SELECT
    t6.index_code,
    t6.person_key,
    t6.person_id,
    t6.age,
    t6.sex,
    'index' AS origin,
    DATE_DIFF('DAY', t6.index_date, t6.followed_to) AS days,
    COALESCE(t6.death_date <= t6.followed_to, FALSE) AS event
  FROM t5 AS t6
  WHERE
    t6.followed_to >= t6.index_date
) AS t8
