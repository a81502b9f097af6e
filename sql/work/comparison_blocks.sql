-- work.comparison_blocks: view, version 2, compiled from models/phenotypes/comparison_outcomes.py
-- The block of each category, numbered.
-- Reads: codes.categories
--   category [TEXT] The first three characters of a code; four for an ICD-9 E code.
--   block [TEXT] The range of categories that it belongs to, such as I30-I52; its chapter where there is no block.
--   block_title [TEXT] What the block holds.
--   block_key [INT] The block's number, from 0 by name.

SELECT
  category,
  block,
  block_title,
  CAST(DENSE_RANK() OVER (ORDER BY block ASC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) - 1 AS INT) AS block_key
FROM codes.categories
