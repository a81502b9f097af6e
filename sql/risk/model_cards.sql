-- risk.model_cards: table, version 1, compiled from models/risk/results.py
-- What each model predicts, for whom, from what, how well, and within which limits: risk.card_items as one text.
--   outcome [VARCHAR] The outcome's name.
--   model [VARCHAR] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   card [VARCHAR] The card, in Markdown. It holds exact counts.

-- A Python step fills this table.
