-- work.code_categories: table, version 1, compiled from models/codes/grouping.py
-- Each of the data's codes with each category that holds it.
-- Reads: store.codes
--   code_key [INT] The code's number in this build. Not stable.
--   category [TEXT] A category of codes.categories that holds the code.

SELECT code_key, analysis_category AS category
FROM store.codes
WHERE analysis_category IS NOT NULL
