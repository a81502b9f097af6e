-- store.source: table, version 1, compiled from models/registry/core.py
-- One row on what the source holds.
--   calendar [VARCHAR] shared, shifted, order or none.
--   data_start [DATE] First day that the registry covers, where the study gives it.
--   data_end [DATE] Last day that the registry covers, where the study gives it.
--   has_roles [BOOLEAN] Whether diagnoses are marked as primary or secondary.
--   analysis_system [VARCHAR] The one code system of analysis_category; null for mixed systems with no crosswalk.
--   coverage_given [BOOLEAN] Whether the source says when coverage ends. If not, it ends at the last record.

-- A Python step fills this table.
