-- settings.burden: table, version 1, compiled from models/burden/measures.py
-- When a first diagnosis counts as new. One row, or none if the analysis is off.
-- Keys: washout_days
--   washout_days [INTEGER] A first diagnosis is new after so many days of coverage, or from birth.
--   records_begin [DATE] The day on which the diagnoses begin, as in work.extent. No coverage counts before it.
--   counted_from [DATE] With a table of population counts, the end of the washout for everyone; otherwise null.

-- A Python step fills this table.
