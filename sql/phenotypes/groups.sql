-- phenotypes.groups: table, version 2, compiled from models/phenotypes/groups.py
-- The phenotypes of each index code. The two with the most persons are compared; from the network, features.
-- Reads: phenotypes.companions, phenotypes.diseases, settings.phenotype_groups, work.phenotype_names, work.phenotype_sizes
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   title [TEXT] What the index code stands for.
--   cluster [INT] The phenotype's number within its index code, which it keeps while it persists; -1 for none.
--   label [TEXT] Up to three categories that set the members apart. After the first, a fifth of them have each.
--   name [TEXT] The titles of those categories.
--   features [BIGINT] Companions that mark the phenotype; from the network, features that hold the disease.
--   persons [BIGINT] Persons with the index code in the feature period who belong to it.
--   arm [TEXT] smaller or larger for the two phenotypes that are compared; null for the others.

WITH marks AS (
  SELECT index_code, cluster, COUNT(*) AS features
  FROM phenotypes.companions
  GROUP BY 1, 2
),
phenotype_sizes_with_features AS (
  SELECT
    phenotype_sizes.index_code,
    phenotype_sizes.cluster,
    phenotype_groups.phenotypes_from,
    COALESCE(marks.features, 0) AS features,
    phenotype_sizes.members AS persons
  FROM work.phenotype_sizes
  LEFT OUTER JOIN marks
    ON phenotype_sizes.index_code = marks.index_code
    AND phenotype_sizes.cluster = marks.cluster
  CROSS JOIN settings.phenotype_groups
),
ranked AS (
  SELECT
    index_code,
    cluster,
    phenotypes_from,
    features,
    persons,
    ROW_NUMBER() OVER (
      PARTITION BY index_code
      ORDER BY cluster >= 0 DESC, CASE WHEN phenotypes_from = 'network' THEN features ELSE persons END DESC, persons DESC, cluster ASC
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - 1 < 2 AS compared
  FROM phenotype_sizes_with_features
),
armed AS (
  SELECT
    index_code,
    cluster,
    phenotypes_from,
    features,
    persons,
    compared,
    CASE
      WHEN compared THEN CASE
        WHEN ROW_NUMBER() OVER (
          PARTITION BY index_code, compared
          ORDER BY persons ASC, features ASC, cluster ASC
          ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
        ) - 1 = 0 THEN 'smaller'
        ELSE 'larger'
      END
    END AS arm
  FROM ranked
)
SELECT
  armed.index_code,
  diseases.title,
  armed.cluster,
  phenotype_names.label,
  phenotype_names.name,
  armed.features,
  armed.persons,
  armed.arm
FROM armed
INNER JOIN phenotypes.diseases ON armed.index_code = diseases.index_code
LEFT OUTER JOIN work.phenotype_names
  ON armed.index_code = phenotype_names.index_code
  AND armed.cluster = phenotype_names.cluster
