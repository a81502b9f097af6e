-- work.export_risk_outcomes: view, version 1, compiled from models/risk/exports.py
-- The outcomes.
-- Reads: risk.outcomes
--   outcome [TEXT] The outcome's name.
--   definition [TEXT] What counts as the outcome.
--   meaning [TEXT] What a risk is the probability of. Use these words when reporting it.
--   population [TEXT] Who the models are for.
--   skipped [TEXT] Why no model was fitted; null if one was.
--   fitted [BOOLEAN] Whether the outcome has a model.

SELECT outcome, definition, meaning, population, skipped, skipped IS NULL AS fitted
FROM risk.outcomes
