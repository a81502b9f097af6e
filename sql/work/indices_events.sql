-- work.indices_events: view, version 1, compiled from models/indices/scores.py
-- The diagnoses that belong to some condition, with their bit masks.
-- Reads: store.diagnoses, work.indices_code_masks
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   date [DATE] Day of the diagnosis: its own date, or else the last day of its stay.
--   index_name [TEXT] Name of the index: charlson, elixhauser, or one under [indices].
--   word [INT] Which of the index's bit masks, from 0. Each holds 31 conditions.
--   mask [BIGINT] Bit i is set if the word's condition i is present, and bit 31 + i if a graver one supersedes it.

SELECT
  diagnoses.person_key,
  diagnoses.date,
  indices_code_masks.index_name,
  indices_code_masks.word,
  indices_code_masks.mask
FROM store.diagnoses AS diagnoses
INNER JOIN work.indices_code_masks AS indices_code_masks
  ON diagnoses.code_key = indices_code_masks.code_key
