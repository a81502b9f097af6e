-- work.trajectory_codes: portable table, version 1, compiled from models/trajectories/pairs.py
-- How often each code is recorded among the persons who are followed.
-- Reads: settings.trajectories, store.diagnoses, work.trajectory_entries
--   code_key [INT] The code's number in store.codes.
--   records [BIGINT] Diagnoses with this code.

SELECT diagnoses.code_key, COUNT(*) AS records
FROM store.diagnoses
CROSS JOIN settings.trajectories
LEFT OUTER JOIN work.trajectory_entries ON diagnoses.person_key = trajectory_entries.person_key
WHERE trajectories.everyone OR trajectory_entries.person_key IS NOT NULL
GROUP BY 1
