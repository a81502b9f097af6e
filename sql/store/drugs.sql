-- store.drugs: table, version 2, compiled from models/registry/core.py
-- One row per prescription or purchase.
--   person_key [INTEGER] The person's number in this build, from 0 in the order of person_id. Not stable.
--   date [DATE] Day of the prescription or purchase.
--   atc [VARCHAR] ATC code in upper case.
--   name [VARCHAR] Name of the drug.
--   days_supply [INTEGER] For how many days it lasts; null where the source does not say.

-- A Python step fills this table.
