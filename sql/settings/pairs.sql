-- settings.pairs: table, version 1, compiled from models/pairs.py
-- How the pairwise view is made. One row, or none if it is off.
--   categories [INTEGER] This many of the commonest categories are paired.
--   min_persons [INTEGER] A pair is listed when this many persons have both, or would by chance.
--   age_band [INTEGER] Width of the age bands in years.

-- A Python step fills this table.
