-- settings.pairs: table, version 2, compiled from models/phenotypes/pairs.py
-- How the pairwise view is made. One row, or none if it is off.
-- Keys: pair_categories, pair_min_persons, pair_age_band
--   pair_categories [INTEGER] The pairwise view takes this many of the commonest categories; 0 turns it off.
--   pair_min_persons [INTEGER] A pair is listed when at least this many persons have both, or would by chance.
--   pair_age_band [INTEGER] Width in years of the age bands that the pairs' odds ratios are adjusted for.

-- A Python step fills this table.
