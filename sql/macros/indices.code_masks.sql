-- The bit masks of each code that belongs to a condition of the index. OR them to combine a person's codes.
CREATE OR REPLACE MACRO indices.code_masks(codes, chosen_index) AS TABLE
SELECT c.system, c.code, b.word, bit_or(b.mask) AS mask
FROM indices.code_conditions(codes) AS c
JOIN work.indices_bits AS b ON c.index_name = b.index_name AND c.condition = b.condition
WHERE c.index_name = chosen_index
GROUP BY ALL
