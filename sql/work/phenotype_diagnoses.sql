-- work.phenotype_diagnoses: view, version 2, compiled from models/phenotypes/items.py
-- One row per person of the cohort and category that they have by the end of the target period, in any role.
-- Reads: phenotypes.items, work.phenotype_holdings
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   category [TEXT] The diagnosis category.
--   in_features [BOOLEAN] Whether it was recorded in the person's feature period.
--   first_date [DATE] The first day in the two periods on which the person got it.

SELECT
  phenotype_holdings.person_key,
  items.category,
  BOOL_OR(CAST(phenotype_holdings.in_features AS BOOLEAN)) AS in_features,
  MIN(phenotype_holdings.first_date) AS first_date
FROM work.phenotype_holdings
INNER JOIN phenotypes.items ON phenotype_holdings.item_key = items.item_key
GROUP BY 1, 2
