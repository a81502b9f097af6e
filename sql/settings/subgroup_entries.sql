-- settings.subgroup_entries: table, version 1, compiled from models/subgroups/cohorts.py
-- The first entry of each person of the cohort that is divided, if there is one.
--   index_code [VARCHAR] The index disease: a code, or the name of a code list or cohort.
--   person_key [INTEGER] The person's number in store.persons.
--   index_date [DATE] Day of the person's first-ever index code or cohort entry; null where the source has no dates.
--   stay_age [INTEGER] Age that the source gives at that time.

-- A Python step fills this table.
