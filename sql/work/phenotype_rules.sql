-- work.phenotype_rules: view, version 2, compiled from models/phenotypes/cohort.py
-- How far each person gets through the cohort's rules.
-- Reads: settings.phenotype_periods, store.persons, work.phenotype_screening
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   first_target_stay [DATE] Last day of the person's first stay in the target period.
--   rules_met [TINYINT] How many of the cohort's three rules the person meets in turn.

SELECT
  persons.person_key,
  persons.person_id,
  phenotype_screening.first_target_stay,
  CASE
    WHEN phenotype_periods.periods = 'none' THEN 3
    WHEN phenotype_screening.in_washout THEN 0
    WHEN NOT COALESCE(phenotype_screening.in_feature, FALSE) THEN 1
    WHEN NOT phenotype_screening.in_target THEN 2
    ELSE 3
  END AS rules_met
FROM store.persons
CROSS JOIN settings.phenotype_periods
LEFT OUTER JOIN work.phenotype_screening ON persons.person_key = phenotype_screening.person_key
