-- codes.dagger_pairs: table, version 1, compiled from models/codes/tables.py
-- Model-labelled pairs of ICD-10 categories that code one disease, such as G30 with F00. Empty for other systems.
--   dagger [VARCHAR] Category of the cause.
--   asterisk [VARCHAR] Category of the manifestation.

-- A Python step fills this table.
