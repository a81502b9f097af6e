-- MEDS procedures that name their code system, as in PROCEDURE//ICD//9//5491 and CPT4/93000.
SELECT
  _origin,
  subject_id AS person_id,
  coalesce(hadm_id::VARCHAR, visit_id::VARCHAR) AS stay_id,
  regexp_extract(code, '[^/]*$') AS code,
  time AS date
FROM events
WHERE events.code LIKE 'PROCEDURE//ICD%' OR split_part(events.code, '/', 1) IN ('ICD9Proc', 'ICD10PCS', 'CPT4')
