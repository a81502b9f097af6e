-- phenotypes.matching: table, version 1, compiled from models/phenotypes/comparison_groups.py
-- How many persons of each arm were matched and left out.
-- Reads: phenotypes.groups, work.comparison_cells
--   index_code [TEXT] The disease whose phenotypes are compared: a category, a range or the name of a code list.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   cluster [INT] The arm's phenotype; null for controls.
--   label [TEXT] The cluster's commonest categories.
--   persons [BIGINT] Persons of the arm before matching.
--   matched [BIGINT] Those of them who are in a matched set.
--   left_out [BIGINT] Those who are not. In the smaller arm, the persons for whom too few matches were left.
--   per_set [INT] The arm's ratio in each set. It is below the setting where the sizes cannot give that.

SELECT
  t6.index_code,
  t6.arm,
  t3.cluster,
  t3.label,
  t6.persons,
  t6.matched,
  t6.left_out,
  t6.per_set
FROM (
  SELECT
    t4.index_code,
    t4.arm,
    t4.persons,
    t4.matched,
    t4.persons - t4.matched AS left_out,
    CAST(t4.matched / NULLIF(
      MAX(CASE WHEN t4.arm = 'smaller' THEN t4.matched ELSE 0 END) OVER (
        PARTITION BY t4.index_code
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
      ),
      0
    ) AS INT) AS per_set
  FROM (
    SELECT
      comparison_cells.index_code,
      comparison_cells.arm,
      SUM(comparison_cells.persons) FILTER(WHERE
        comparison_cells.stage = 'before') AS persons,
      COALESCE(SUM(comparison_cells.persons) FILTER(WHERE
        comparison_cells.stage = 'after'), 0) AS matched
    FROM work.comparison_cells AS comparison_cells
    GROUP BY
      1,
      2
  ) AS t4
) AS t6
LEFT OUTER JOIN (
  SELECT
    groups.index_code,
    groups.arm,
    groups.cluster,
    groups.label
  FROM phenotypes.groups AS groups
) AS t3
  ON t6.index_code = t3.index_code AND t6.arm = t3.arm
