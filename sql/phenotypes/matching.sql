-- phenotypes.matching: table, version 2, compiled from models/phenotypes/comparison_groups.py
-- How many persons of each arm were matched and left out.
-- Reads: phenotypes.groups, work.comparison_cells
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   cluster [INT] The arm's phenotype; null for controls.
--   label [TEXT] Up to three categories that set the members apart. After the first, a fifth of them have each.
--   persons [BIGINT] Persons of the arm before matching.
--   matched [BIGINT] Those of them who are in a matched set.
--   left_out [BIGINT] Those who are not. In the smaller arm, the persons for whom too few matches were left.
--   per_set [INT] The arm's ratio in each set. It is below the setting where the sizes cannot give that.

WITH comparison_cells_by_arm AS (
  SELECT
    index_code,
    arm,
    SUM(persons) FILTER(WHERE stage = 'before') AS persons,
    COALESCE(SUM(persons) FILTER(WHERE stage = 'after'), 0) AS matched
  FROM work.comparison_cells
  GROUP BY 1, 2
),
comparison_cells_with_per_set AS (
  SELECT
    index_code,
    arm,
    persons,
    matched,
    persons - matched AS left_out,
    CAST(matched / NULLIF(
      MAX(CASE WHEN arm = 'smaller' THEN matched ELSE 0 END) OVER (PARTITION BY index_code ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING),
      0
    ) AS INT) AS per_set
  FROM comparison_cells_by_arm
)
SELECT
  comparison_cells_with_per_set.index_code,
  comparison_cells_with_per_set.arm,
  groups.cluster,
  groups.label,
  comparison_cells_with_per_set.persons,
  comparison_cells_with_per_set.matched,
  comparison_cells_with_per_set.left_out,
  comparison_cells_with_per_set.per_set
FROM comparison_cells_with_per_set
LEFT OUTER JOIN phenotypes.groups
  ON comparison_cells_with_per_set.index_code = groups.index_code
  AND comparison_cells_with_per_set.arm = groups.arm
