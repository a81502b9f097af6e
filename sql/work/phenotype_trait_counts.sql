-- work.phenotype_trait_counts: view, version 1, compiled from models/phenotypes/groups.py
-- What the members of each phenotype have beside the disease.
-- Reads: settings.index_codes, work.comparison_holders, work.phenotype_category_keys, work.phenotype_onsets
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   cluster [INT] The phenotype's number within its index code, which it keeps while it persists; -1 for none.
--   persons [BIGINT] Members who have the category in the feature period.
--   category [TEXT] The diagnosis category.

WITH phenotype_onsets_filtered AS (
  SELECT *
  FROM work.phenotype_onsets
  WHERE in_features
),
counts AS (
  SELECT
    comparison_holders.index_code,
    comparison_holders.cluster,
    phenotype_onsets_filtered.category_key,
    COUNT(*) AS persons
  FROM work.comparison_holders
  INNER JOIN phenotype_onsets_filtered ON comparison_holders.person_key = phenotype_onsets_filtered.person_key
  GROUP BY 1, 2, 3
),
counts_joined AS (
  SELECT
    counts.index_code,
    counts.cluster,
    counts.category_key,
    counts.persons,
    phenotype_category_keys.category
  FROM counts
  INNER JOIN work.phenotype_category_keys ON counts.category_key = phenotype_category_keys.category_key
),
counts_rows AS (
  SELECT counts_joined.* EXCLUDE (category_key)
  FROM counts_joined
)
SELECT counts_rows.index_code, counts_rows.cluster, counts_rows.persons, counts_rows.category
FROM counts_rows
ANTI JOIN settings.index_codes
  ON counts_rows.index_code = index_codes.index_code
  AND counts_rows.category = index_codes.category
