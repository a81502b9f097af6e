-- settings.risk_split: table, version 2, compiled from models/risk/instances.py
-- One row on how persons are split.
-- Keys: test_from
--   test_from [DATE] Split by time: test instances have an observation end on or after this day, and the target windows of all others end before it. No person is in two splits.
--   seed [INTEGER] The study's seed.
--   train_below [VARCHAR] Persons whose draw lies below this are for training.
--   validation_below [VARCHAR] Other persons whose draw lies below this are for validation.
--   late_entrants [BOOLEAN] Whether the test persons are those whose first window ends on or after test_from.

-- A Python step fills this table.
