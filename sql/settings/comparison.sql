-- settings.comparison: table, version 2, compiled from models/phenotypes/persons.py
-- How the matched sets are followed. One row, or none if the analysis is off.
-- Keys: follow_up_end, later_stay, deaths
--   follow_up_end [DATE] Deaths and later diagnoses of the matched persons count up to the day before this. Default: for as long as each person is followed.
--   later_stay [BOOLEAN] Compare only persons with a stay in the target period, and withhold no ratio, as the paper does. A group that is seen more often then seems healthier.
--   deaths [VARCHAR] Which deaths count. The paper has only those in hospital; others then end follow-up.
--   timed [BOOLEAN] Whether persons can be followed over time: the data have dates, and coverage has a known end.
--   shared_calendar [BOOLEAN] Whether a year is the same year for everybody.

-- A Python step fills this table.
