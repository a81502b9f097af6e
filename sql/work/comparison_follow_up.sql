-- work.comparison_follow_up: view, version 2, compiled from models/phenotypes/comparison_outcomes.py
-- The matched persons, with how long each is followed.
-- Reads: work.comparison_sets, work.phenotype_persons
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   place [INT] The person's number within the index code, from 0: set by set, and arm by arm within a set.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   returned_days [INT] Days from the start to the first stay of the target period; null if there is none.
--   observed_days [INT] Days from the start to the last day on which diagnoses count.
--   followed_days [INT] Days from the start to the last day on which a death counts.
--   died [BOOLEAN] Whether the person died on that last day.

SELECT
  comparison_sets.index_code,
  comparison_sets.arm,
  comparison_sets.place,
  comparison_sets.person_key,
  phenotype_persons.returned_days,
  phenotype_persons.observed_days,
  phenotype_persons.followed_days,
  phenotype_persons.died
FROM work.comparison_sets
INNER JOIN work.phenotype_persons ON comparison_sets.person_key = phenotype_persons.person_key
