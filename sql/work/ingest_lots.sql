-- work.ingest_lots: table, version 1, compiled from models/registry/quality.py
-- Digests of the cleaned rows, by which a refresh finds the persons whom a delivery touches.
--   lot [UBIGINT] A group of persons, by a hash of their ids. An odd one is of stays whose rows name no person.
--   digest [UBIGINT] A hash of the group's births, deaths, stays and events.

-- A Python step fills this table.
