-- work.indices_cohort_masks: view, version 1, compiled from models/indices/scores.py
-- The bit masks of each code that counts in a cohort.
-- Reads: work.indices_bits, work.indices_counted
--   cohort [TEXT] The cohort's name in the study file.
--   code_key [INT] The code's number in store.codes.
--   index_name [TEXT] Name of the index: charlson, elixhauser, or one under [indices].
--   word [INT] Which of the index's bit masks, from 0. Each holds 31 conditions.
--   mask [BIGINT] Bit i is set if the word's condition i is present, and bit 31 + i if a graver one supersedes it.

SELECT
  t4.cohort,
  t4.code_key,
  t4.index_name,
  t4.word,
  BIT_OR(t4.mask) AS mask
FROM (
  SELECT
    indices_counted.cohort,
    indices_counted.index_name,
    indices_counted.condition,
    indices_counted.code_key,
    indices_bits.word,
    indices_bits.mask
  FROM work.indices_counted AS indices_counted
  INNER JOIN work.indices_bits AS indices_bits
    ON indices_counted.index_name = indices_bits.index_name AND indices_counted.condition = indices_bits.condition
) AS t4
GROUP BY
  1,
  2,
  3,
  4
