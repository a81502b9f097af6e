-- work.subgroup_onsets: portable table, version 2, compiled from models/subgroups/cohorts.py
-- Each person's first-ever record of each index disease.
-- Reads: settings.subgroup_entries, settings.subgroup_index_codes, store.diagnoses, store.stays
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   index_date [DATE] Day of the person's first-ever index code or cohort entry; null where the source has no dates.
--   stay_age [INT] Age that the source gives at that time.

SELECT
  subgroup_index_codes.index_code,
  diagnoses.person_key,
  MIN(diagnoses.date) AS index_date,
  MIN(stays.age) AS stay_age
FROM store.diagnoses
INNER JOIN settings.subgroup_index_codes ON diagnoses.code_key = subgroup_index_codes.code_key
LEFT OUTER JOIN store.stays ON diagnoses.stay_key = stays.stay_key
GROUP BY 1, 2
UNION ALL
SELECT *
FROM settings.subgroup_entries
