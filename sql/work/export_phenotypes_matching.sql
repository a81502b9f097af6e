-- work.export_phenotypes_matching: view, version 2, compiled from models/phenotypes/exports.py
-- The arms, with their sets.
-- Reads: phenotypes.matching
--   index_code [TEXT] The disease whose phenotypes are compared: a category, a range or the name of a code list.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   cluster [INT] The arm's phenotype; null for controls.
--   label [TEXT] The cluster's commonest categories.
--   persons [BIGINT] Persons of the arm before matching.
--   matched [BIGINT] Those of them who are in a matched set.
--   left_out [BIGINT] Those who are not. In the smaller arm, the persons for whom too few matches were left.
--   per_set [INT] The arm's ratio in each set. It is below the setting where the sizes cannot give that.
--   sets [BIGINT] The matched sets behind the persons.

SELECT
  index_code,
  arm,
  cluster,
  label,
  persons,
  matched,
  left_out,
  per_set,
  CAST(FLOOR((matched) / (per_set)) AS BIGINT) AS sets
FROM phenotypes.matching
