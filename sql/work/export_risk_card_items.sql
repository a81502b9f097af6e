-- work.export_risk_card_items: view, version 1, compiled from models/risk/exports.py
-- The items that hold nothing from the data.
-- Reads: risk.card_items
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   position [INT] The item's place in the card.
--   section [TEXT] The part of the card.
--   item [TEXT] What the text is about.
--   tripod [TEXT] The number of that item in TRIPOD+AI.
--   text [TEXT] Plain text.
--   from_data [BOOLEAN] Whether the text holds figures or names from the data.

SELECT *
FROM risk.card_items
WHERE NOT from_data
