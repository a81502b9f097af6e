-- work.indices_code_masks: view, version 1, compiled from models/indices/scores.py
-- The bit masks of each code that belongs to some condition.
-- Reads: work.indices_bits, work.indices_matches
--   code_key [INT] The code's number in store.codes.
--   index_name [TEXT] Name of the index: charlson, elixhauser, or one under [indices].
--   word [INT] Which of the index's bit masks, from 0. Each holds 31 conditions.
--   mask [BIGINT] Bit i is set if the word's condition i is present, and bit 31 + i if a graver one supersedes it.

SELECT
  t4.code_key,
  t4.index_name,
  t4.word,
  BIT_OR(t4.mask) AS mask
FROM (
  SELECT
    indices_matches.index_name,
    indices_matches.condition,
    indices_matches.code_key,
    indices_bits.word,
    indices_bits.mask
  FROM work.indices_matches AS indices_matches
  INNER JOIN work.indices_bits AS indices_bits
    ON indices_matches.index_name = indices_bits.index_name AND indices_matches.condition = indices_bits.condition
) AS t4
GROUP BY
  1,
  2,
  3
