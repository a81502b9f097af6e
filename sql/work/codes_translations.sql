-- work.codes_translations: table, version 1, compiled from models/codes/tables.py
-- What the crosswalk says about each ICD-9 code in the data.
--   code_key [INTEGER] The code's number in store.codes.
--   status [VARCHAR] unique; ambiguous (its alternatives lie in several categories); combination (it needs further categories beside the chosen one); or unmapped.
--   candidates [VARCHAR] Every ICD-10 category that the crosswalk gives for the code, separated by spaces.

-- A Python step fills this table.
