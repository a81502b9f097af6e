-- work.overlapping_categories: view, version 1, compiled from models/codes/grouping.py
-- The pairs of categories that share a code, in both orders. That they go together is no finding.
-- Reads: work.code_categories
--   category [TEXT] A category of codes.categories that holds the code.
--   other [TEXT] Another category that holds one of the same codes.

SELECT DISTINCT code_categories.category, code_categories_2.category AS other
FROM work.code_categories
INNER JOIN work.code_categories AS code_categories_2 ON code_categories.code_key = code_categories_2.code_key
WHERE code_categories.category <> code_categories_2.category
