-- MEDS subjects, with their birth, death and sex events.
SELECT
  subject_id AS person_id,
  min(nullif(regexp_extract(upper(code), '^(?:MIMIC_IV_)?(?:GENDER|SEX)/+(F|M)(?:EMALE|ALE)?$', 1), '')) AS sex,
  min(time) FILTER (code = 'MEDS_BIRTH' OR code LIKE 'MEDS_BIRTH//%') AS birth_date,
  min(time) FILTER (code = 'MEDS_DEATH' OR code LIKE 'MEDS_DEATH//%') AS death_date
FROM events
GROUP BY subject_id
