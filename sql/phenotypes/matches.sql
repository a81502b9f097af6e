-- phenotypes.matches: view, version 2, compiled from models/phenotypes/comparison_groups.py
-- The matched sets: one person of the smaller phenotype, with persons of the larger one and controls.
-- Reads: phenotypes.groups, work.comparison_sets, work.phenotype_entrants
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   set_id [INT] The matched set's number within its index code, from 1.
--   person_id [TEXT] The person's id, exactly as given.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   cluster [INT] The person's phenotype; null for a control.

SELECT
  comparison_sets.index_code,
  comparison_sets.set_id,
  phenotype_entrants.person_id,
  comparison_sets.arm,
  groups.cluster
FROM work.comparison_sets
INNER JOIN work.phenotype_entrants ON comparison_sets.person_key = phenotype_entrants.person_key
LEFT OUTER JOIN phenotypes.groups
  ON comparison_sets.index_code = groups.index_code
  AND comparison_sets.arm = groups.arm
