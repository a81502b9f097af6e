-- MIMIC-IV billed procedures, in ICD-9-CM or ICD-10-PCS.
SELECT
    subject_id AS person_id,
    hadm_id AS stay_id,
    icd_code AS code,
    chartdate AS date,
    _origin
FROM procedures_icd
