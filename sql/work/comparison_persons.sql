-- work.comparison_persons: view, version 3, compiled from models/phenotypes/persons.py
-- Those of them who are in the cohort.
-- Reads: work.phenotype_persons
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   in_cohort [BOOLEAN] Whether the person also has a stay in the target period.
--   fold [INT] The person's fold in the cross-validation, from 0.
--   sex [TEXT] F, M, or null where unknown.
--   region [TEXT] Region of residence.
--   start [DATE] The first day of the target period; by the order of stays, the last day of the feature stays.
--   stays [INT] The person's stays in the feature period.
--   categories [INT] Diagnosis categories that the person has in the feature period.
--   hospital_days [INT] The nights of those stays; null without dates.
--   studied [BOOLEAN] Whether the person counts towards phenotypes and their comparison: alive and covered at the start; or in the cohort, where later_stay is set or nobody can be followed.
--   age [DOUBLE] Age in years, with its fraction, at the start; without dates, at the first stay.
--   year [INT] The calendar year of the start; null unless the calendar is shared.
--   returned_days [INT] Days from the start to the first stay of the target period; null if there is none.
--   observed_days [INT] Days from the start to the last day on which diagnoses count.
--   followed_days [INT] Days from the start to the last day on which a death counts.
--   died [BOOLEAN] Whether the person died on that last day.

SELECT *
FROM work.phenotype_persons
WHERE in_cohort
