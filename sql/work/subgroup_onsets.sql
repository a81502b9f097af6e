-- work.subgroup_onsets: portable table, version 1, compiled from models/subgroups/cohorts.py
-- Each person's first-ever record of each index disease.
-- Reads: settings.subgroup_entries, settings.subgroup_index_codes, store.diagnoses, store.stays
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   index_date [DATE] Day of the person's first-ever index code or cohort entry; null where the source has no dates.
--   stay_age [INT] Age that the source gives at that time.

SELECT
  *
FROM (
  SELECT
    t8.index_code,
    t8.person_key,
    MIN(t8.date) AS index_date,
    MIN(t8.age) AS stay_age
  FROM (
    SELECT
      subgroup_index_codes.index_code,
      diagnoses.person_key,
      diagnoses.stay_key,
      diagnoses.date,
      t7.stay_key AS stay_key_right,
      t7.age
    FROM store.diagnoses AS diagnoses
    INNER JOIN settings.subgroup_index_codes AS subgroup_index_codes
      ON diagnoses.code_key = subgroup_index_codes.code_key
    LEFT OUTER JOIN (
      SELECT
        stays.stay_key,
        stays.age
      FROM store.stays AS stays
    ) AS t7
      ON diagnoses.stay_key = t7.stay_key
  ) AS t8
  GROUP BY
    1,
    2
) AS t9
UNION ALL
SELECT
  *
FROM settings.subgroup_entries AS subgroup_entries
