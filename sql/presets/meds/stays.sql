-- MEDS has no stays of its own. The events that share a hadm_id or visit_id are one: from admission to discharge, or
-- else from the first event to the last.
SELECT
  coalesce(hadm_id::VARCHAR, visit_id::VARCHAR) AS stay_id,
  subject_id AS person_id,
  coalesce(min(time) FILTER (code LIKE 'HOSPITAL_ADMISSION%'), min(time)) AS start_date,
  coalesce(max(time) FILTER (code LIKE 'HOSPITAL_DISCHARGE%'), max(time)) AS end_date,
  min(nullif(split_part(code, '//', 2), '')) FILTER (code LIKE 'HOSPITAL_ADMISSION%') AS kind,
  bool_or(code = 'HOSPITAL_DISCHARGE//DIED') FILTER (code LIKE 'HOSPITAL_DISCHARGE%') AS died
FROM events
WHERE stay_id NOT NULL
GROUP BY ALL
