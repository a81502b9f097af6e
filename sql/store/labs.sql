-- store.labs: table, version 1, compiled from models/registry/core.py
-- One row per numeric lab result.
--   person_key [INTEGER] The person's number in this build, from 0 in the order of person_id. Not stable.
--   date [DATE] Day of the sample.
--   test [VARCHAR] Name of the test, with its specimen where the source gives one.
--   unit [VARCHAR] Unit of the value; empty where none is given. Different units are never pooled.
--   value [DOUBLE] The result.
--   comparator [VARCHAR] <, <=, > or >= where the value is a limit; otherwise null.

-- A Python step fills this table.
