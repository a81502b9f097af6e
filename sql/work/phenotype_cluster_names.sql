-- work.phenotype_cluster_names: view, version 1, compiled from models/phenotypes/network.py
-- Each cluster, named by the categories that most persons have in it.
-- Reads: codes.categories, work.phenotype_cluster_categories
--   cluster [INT] The cluster's number, which it keeps while it persists across refreshes; -1 for a feature with no edge.
--   label [TEXT] The cluster's commonest categories.
--   name [TEXT] The titles of the cluster's commonest categories.

SELECT
  t7.cluster,
  LISTAGG(t7.category, ', ' ORDER BY t7.place ASC) AS label,
  LISTAGG(COALESCE(t7.title, t7.category), '; ' ORDER BY t7.place ASC) AS name
FROM (
  SELECT
    t6.cluster,
    t6.category,
    t6.features,
    t6.persons,
    t6.place,
    categories.system,
    categories.category AS category_right,
    categories.title,
    categories.block,
    categories.block_title,
    categories.chapter,
    categories.chapter_title,
    categories.o_to_z
  FROM (
    SELECT
      *
    FROM (
      SELECT
        t3.cluster,
        t3.category,
        t3.features,
        t3.persons,
        ROW_NUMBER() OVER (
          PARTITION BY t3.cluster
          ORDER BY t3.persons DESC, t3.category ASC
          ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
        ) - 1 AS place
      FROM (
        SELECT
          *
        FROM work.phenotype_cluster_categories AS phenotype_cluster_categories
        WHERE
          phenotype_cluster_categories.cluster >= 0
      ) AS t3
    ) AS t4
    WHERE
      t4.place < 3
  ) AS t6
  LEFT OUTER JOIN codes.categories AS categories
    ON t6.category = categories.category
) AS t7
GROUP BY
  1
