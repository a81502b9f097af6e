-- work.comparison_blocks: view, version 2, compiled from models/phenotypes/comparison_outcomes.py
-- The block of each category, numbered. A category that lies in none is its own.
-- Reads: codes.categories, work.phenotype_category_keys
--   category_key [INT] The category's number, from 0 by name.
--   block [TEXT] The range of categories that it belongs to, such as I30-I52; its chapter where there is no block.
--   block_title [TEXT] What the block holds.
--   block_key [INT] The block's number, from 0 by name.

WITH phenotype_category_keys_with_block_title AS (
  SELECT
    phenotype_category_keys.category_key,
    COALESCE(categories.block, phenotype_category_keys.category) AS block,
    COALESCE(categories.block_title, categories.title) AS block_title
  FROM work.phenotype_category_keys
  LEFT OUTER JOIN codes.categories ON phenotype_category_keys.category = categories.category
)
SELECT
  category_key,
  block,
  block_title,
  CAST(DENSE_RANK() OVER (ORDER BY block ASC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) - 1 AS INT) AS block_key
FROM phenotype_category_keys_with_block_title
