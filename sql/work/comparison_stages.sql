-- work.comparison_stages: view, version 1, compiled from models/phenotypes/comparison_groups.py
-- The persons of each arm before and after matching, with what describes them.
-- Reads: work.comparison_arms, work.comparison_sets, work.phenotype_persons
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   stage [TEXT] before or after matching.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   sex [TEXT] F, M, or null where unknown.
--   region [TEXT] Region of residence.
--   age [DOUBLE] Age in years, with its fraction, at the start; without dates, at the first stay.
--   year [INT] The calendar year of the start; null unless the calendar is shared.
--   stays [INT] The person's stays in the feature period.
--   categories [INT] Diagnosis categories that the person has in the feature period.
--   hospital_days [INT] The nights of those stays; null without dates.

WITH staged AS (
  SELECT index_code, arm, person_key, 'before' AS stage
  FROM work.comparison_arms
  UNION ALL
  SELECT index_code, arm, person_key, 'after' AS stage
  FROM work.comparison_sets
)
SELECT
  staged.index_code,
  staged.stage,
  staged.arm,
  phenotype_persons.sex,
  phenotype_persons.region,
  phenotype_persons.age,
  phenotype_persons.year,
  phenotype_persons.stays,
  phenotype_persons.categories,
  phenotype_persons.hospital_days
FROM staged
INNER JOIN work.phenotype_persons ON staged.person_key = phenotype_persons.person_key
