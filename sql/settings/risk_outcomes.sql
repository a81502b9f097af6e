-- settings.risk_outcomes: table, version 1, compiled from models/risk/instances.py
-- The outcomes of the risk models.
--   outcome [VARCHAR] The outcome's name.
--   definition [VARCHAR] What counts as the outcome.
--   is_death [BOOLEAN] Whether the outcome is death, which may be known for longer than diagnoses.
--   has_history [BOOLEAN] Whether an earlier record makes a later one a repeat; not so for stays and death.
--   outcome_free [BOOLEAN] Whether instances with an earlier record of the outcome are left out.

-- A Python step fills this table.
