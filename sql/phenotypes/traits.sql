-- phenotypes.traits: table, version 1, compiled from models/phenotypes/groups.py
-- What sets each phenotype apart: the categories that at least 5% of its members have in the feature period.
-- Reads: codes.categories, work.phenotype_sizes, work.phenotype_trait_counts
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   cluster [INT] The phenotype's number within its index code, which it keeps while it persists; -1 for none.
--   category [TEXT] The diagnosis category.
--   title [TEXT] What the category means; null where the classification lacks it.
--   persons [BIGINT] Members who have the category in the feature period.
--   members [BIGINT] Persons of the phenotype.
--   other_persons [BIGINT] The disease's other persons who have it.
--   others [BIGINT] The disease's other persons.
--   share [DOUBLE] Persons over members.
--   other_share [DOUBLE] Other_persons over others.
--   rank [BIGINT] The category's place in the phenotype, from 1, by share less other_share.

WITH with_others AS (
  SELECT
    index_code,
    cluster,
    persons,
    category,
    SUM(persons) OVER (
      PARTITION BY index_code, category
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) - persons AS other_persons
  FROM work.phenotype_trait_counts
),
with_others_with_other_share AS (
  SELECT
    with_others.index_code,
    with_others.cluster,
    with_others.category,
    categories.title,
    with_others.persons,
    phenotype_sizes.members,
    with_others.other_persons,
    phenotype_sizes.others,
    with_others.persons / phenotype_sizes.members AS share,
    with_others.other_persons / phenotype_sizes.others AS other_share
  FROM with_others
  INNER JOIN work.phenotype_sizes
    ON with_others.index_code = phenotype_sizes.index_code
    AND with_others.cluster = phenotype_sizes.cluster
  LEFT OUTER JOIN codes.categories ON with_others.category = categories.category
),
common AS (
  SELECT *
  FROM with_others_with_other_share
  WHERE cluster >= 0 AND share >= 0.05
)
SELECT
  index_code,
  cluster,
  category,
  title,
  persons,
  members,
  other_persons,
  others,
  share,
  other_share,
  ROW_NUMBER() OVER (
    PARTITION BY index_code, cluster
    ORDER BY share - other_share DESC, category ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) - 1 + 1 AS rank
FROM common
