-- work.phenotype_sizes: view, version 1, compiled from models/phenotypes/groups.py
-- The persons in and outside each phenotype.
-- Reads: work.comparison_holders
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   cluster [INT] The phenotype's number within its index code, which it keeps while it persists; -1 for none.
--   members [BIGINT] Persons of the phenotype.
--   others [BIGINT] The disease's other persons.

WITH comparison_holders_by_cluster AS (
  SELECT index_code, cluster, COUNT(*) AS members
  FROM work.comparison_holders
  GROUP BY 1, 2
)
SELECT
  index_code,
  cluster,
  members,
  SUM(members) OVER (PARTITION BY index_code ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) - members AS others
FROM comparison_holders_by_cluster
