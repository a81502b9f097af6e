-- store.diagnoses: table, version 2, compiled from models/registry/core.py
-- One row per recorded diagnosis.
--   person_key [INTEGER] The person's number in this build, from 0 in the order of person_id. Not stable.
--   stay_key [BIGINT] The stay's number in this build: unique, but with gaps. Not stable.
--   code_key [INTEGER] The code's number in store.codes.
--   date [DATE] Day of the diagnosis: its own date, or else the last day of its stay.
--   role [VARCHAR] primary, secondary, or null where the source has no roles.
--   present_on_admission [BOOLEAN] Whether the person had it on arrival; null where the source does not say.

-- A Python step fills this table.
