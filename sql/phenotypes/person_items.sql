-- phenotypes.person_items: view, version 2, compiled from models/phenotypes/items.py
-- The items that each person of the cohort has by the end of the target period.
-- Reads: phenotypes.cohort, phenotypes.items, work.phenotype_holdings
--   person_id [TEXT] The person's id, exactly as given.
--   item [TEXT] A category with p for a primary or s for a secondary diagnosis; no suffix if the data have no roles.
--   in_features [BOOLEAN] Whether it was recorded in the person's feature period.
--   first_date [DATE] The first day in the two periods on which the person got it.

SELECT cohort.person_id, items.item, phenotype_holdings.in_features, phenotype_holdings.first_date
FROM work.phenotype_holdings
INNER JOIN phenotypes.cohort ON phenotype_holdings.person_key = cohort.person_key
INNER JOIN phenotypes.items ON phenotype_holdings.item_key = items.item_key
