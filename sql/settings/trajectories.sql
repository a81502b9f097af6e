-- settings.trajectories: table, version 1, compiled from models/trajectories/pairs.py
-- Who is followed, and from when. One row, or none if the analysis is off.
-- Keys: washout_days, period_years
--   washout_days [INTEGER] A first diagnosis is new after so many days of coverage, or from birth.
--   period_years [INTEGER] Ratios are adjusted for calendar periods this long.
--   records_begin [DATE] The day on which the diagnoses begin, as in work.extent. No coverage counts before it.
--   patients_alone [BOOLEAN] Whether nearly every person has a stay, so that nobody is at risk before their first.
--   everyone [BOOLEAN] Whether all persons are followed, and not a cohort.

-- A Python step fills this table.
