-- effects.overlap: table, version 1, compiled from models/effects/results.py
-- The distribution of the propensity score in each arm.
--   effect [VARCHAR] The comparison's name in the study file.
--   arm [VARCHAR] exposed or comparator.
--   score [DOUBLE] Middle of a band of the score, 0.05 wide.
--   entries [BIGINT] The arm's entries in the band.
--   persons [BIGINT] Persons behind those entries.

-- A Python step fills this table.
