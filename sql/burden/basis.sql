-- burden.basis: table, version 1, compiled from models/burden/measures.py
-- One row on what the denominators are.
--   denominator [VARCHAR] persons (of the registry), counts (a table of the population), or none.
--   reason [VARCHAR] Why there is none, and what to add.
--   standard [VARCHAR] The standard population.
--   standardised_ages [VARCHAR] The ages that are standardised over: the bands in which there is anybody.

-- A Python step fills this table.
