-- settings.risk_split: table, version 1, compiled from models/risk_instances.py
-- One row on how persons are split.
--   seed [INTEGER] The study's seed.
--   train_below [VARCHAR] Persons whose draw lies below this are for training.
--   validation_below [VARCHAR] Other persons whose draw lies below this are for validation.
--   test_from [DATE] In a split by time, the first observation end of the test instances.
--   late_entrants [BOOLEAN] Whether the test persons are those whose first window ends on or after test_from.

-- A Python step fills this table.
