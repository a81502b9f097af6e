-- work.export_phenotypes_feature_items: view, version 1, compiled from models/phenotypes/exports.py
-- The rows of common features: a rare one's name could be the diagnoses of a few persons.
-- Reads: phenotypes.feature_items, phenotypes.features
--   feature_key [INT] The feature's place in the order of assignment, from 0. Not stable.
--   feature [TEXT] A set of items, sorted and joined by spaces.
--   item [TEXT] A category with p for a primary or s for a secondary diagnosis; no suffix if the data have no roles.
--   category [TEXT] The diagnosis category.

SELECT *
FROM phenotypes.feature_items
WHERE
  feature IN (
    SELECT feature
    FROM phenotypes.features
    WHERE persons >= COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8)
  )
