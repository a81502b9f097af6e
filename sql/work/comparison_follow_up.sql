-- work.comparison_follow_up: view, version 2, compiled from models/phenotypes/comparison_outcomes.py
-- The matched persons, with how long each is followed.
-- Reads: work.comparison_persons, work.comparison_sets
--   index_code [TEXT] The disease whose phenotypes are compared: a category, a range or the name of a code list.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   place [INT] The person's number within the index code, from 0: set by set, and arm by arm within a set.
--   person_key [INT] The person's number in store.persons.
--   observed_days [INT] Days from the first stay of the target period to the last day on which diagnoses count.
--   followed_days [INT] Days from the first stay of the target period to the last day on which a death counts.
--   died [BOOLEAN] Whether the person died on that last day.

SELECT
  comparison_sets.index_code,
  comparison_sets.arm,
  comparison_sets.place,
  comparison_sets.person_key,
  comparison_persons.observed_days,
  comparison_persons.followed_days,
  comparison_persons.died
FROM work.comparison_sets
INNER JOIN work.comparison_persons ON comparison_sets.person_key = comparison_persons.person_key
