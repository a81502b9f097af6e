-- MIMIC-IV billed diagnoses. They have no date, so each takes the last day of its stay. The first is the primary one.
SELECT
    subject_id AS person_id,
    hadm_id AS stay_id,
    icd_code AS code,
    icd_version AS system,
    CASE WHEN TRY_CAST(seq_num AS INTEGER) = 1 THEN 'primary' ELSE 'secondary' END AS role,
    _origin
FROM diagnoses_icd
