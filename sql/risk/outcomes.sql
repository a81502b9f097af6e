-- risk.outcomes: table, version 1, compiled from models/risk/labels.py
-- Each outcome: what its risk means, and why it has no model, if it has none.
--   outcome [VARCHAR] The outcome's name.
--   definition [VARCHAR] What counts as the outcome.
--   meaning [VARCHAR] What a risk is the probability of. Use these words when reporting it.
--   population [VARCHAR] Who the models are for.
--   skipped [VARCHAR] Why no model was fitted; null if one was.

-- A Python step fills this table.
