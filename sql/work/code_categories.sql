-- work.code_categories: table, version 1, compiled from models/codes/grouping.py
-- Each of the data's codes with each category that holds it.
-- Reads: codes.categories, store.codes, work.codes_groups
--   code_key [INT] The code's number in store.codes.
--   category [TEXT] A category of codes.categories that holds the code.

SELECT code_key, analysis_category AS category
FROM store.codes
WHERE
  analysis_category IN (
    SELECT category
    FROM codes.categories
  )
  AND (
    SELECT COUNT(*) AS "CountStar(codes_groups)"
    FROM work.codes_groups
  ) = 0
UNION ALL
SELECT *
FROM work.codes_groups
