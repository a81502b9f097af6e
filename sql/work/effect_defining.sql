-- work.effect_defining: table, version 1, compiled from models/effects/history.py
-- The categories and drugs that decide the arm. They would tell it perfectly, so they are no confounders.
--   effect [VARCHAR] The comparison's name in the study file.
--   kind [VARCHAR] diagnosis or drug.
--   code [VARCHAR] A category, an ATC code, or a drug's name.

-- A Python step fills this table.
