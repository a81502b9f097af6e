-- meta.steps: table, version 1, compiled from models/shared/meta.py
-- The steps behind the present tables.
--   step [VARCHAR] The step's name.
--   run_id [INTEGER] The refresh in which it last ran.
--   seconds [DOUBLE] How long it took then.
--   skipped [VARCHAR] Why it gave no result, if it gave none.
--   record [JSON] Its fingerprint and outputs, from which a refresh decides whether to run it again.

-- A Python step fills this table.
