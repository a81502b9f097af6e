-- meta.view_history: table, version 1, compiled from models/shared/meta.py
-- Each definition that a view has had in this warehouse.
--   name [VARCHAR] The view's name, with the schema.
--   version [INTEGER] Its version.
--   run_id [INTEGER] The refresh that first used this definition.
--   sql [VARCHAR] Its SQL then.

-- A Python step fills this table.
