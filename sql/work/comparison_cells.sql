-- work.comparison_cells: table, version 2, compiled from models/phenotypes/comparison_groups.py
-- The persons of each arm, by sex and region.
-- Reads: work.comparison_stages
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   stage [TEXT] before or after matching.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   sex [TEXT] F, M, or null where unknown.
--   region [TEXT] Region of residence.
--   persons [BIGINT] Number of persons.

SELECT index_code, stage, arm, sex, region, COUNT(*) AS persons
FROM work.comparison_stages
GROUP BY 1, 2, 3, 4, 5
