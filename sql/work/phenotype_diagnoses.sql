-- work.phenotype_diagnoses: view, version 1, compiled from models/phenotypes/cohort.py
-- One row per person of the cohort and category that they have by the end of the target period, in any role.
-- Reads: phenotypes.items, work.phenotype_holdings
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   category [TEXT] The diagnosis category.
--   in_features [BOOLEAN] Whether it was recorded in the person's feature period.
--   first_date [DATE] The first day in the two periods on which the person got it.

SELECT
  t4.person_key,
  t4.category,
  BOOL_OR(CAST(t4.in_features AS BOOLEAN)) AS in_features,
  MIN(t4.first_date) AS first_date
FROM (
  SELECT
    phenotype_holdings.person_key,
    phenotype_holdings.item_key,
    phenotype_holdings.in_features,
    phenotype_holdings.first_date,
    items.item,
    items.category,
    items.feature_persons,
    items.persons
  FROM work.phenotype_holdings AS phenotype_holdings
  INNER JOIN phenotypes.items AS items
    ON phenotype_holdings.item_key = items.item_key
) AS t4
GROUP BY
  1,
  2
