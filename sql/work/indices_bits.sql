-- work.indices_bits: table, version 1, compiled from models/indices/scores.py
-- The bits that a code of each condition sets.
--   index_name [VARCHAR] Name of the index: charlson, elixhauser, or one under [indices].
--   condition [VARCHAR] Name of the condition.
--   word [INTEGER] Which of the index's bit masks, from 0. Each holds 31 conditions.
--   mask [BIGINT] Bit i is set if the word's condition i is present, and bit 31 + i if a graver one supersedes it.

-- A Python step fills this table.
