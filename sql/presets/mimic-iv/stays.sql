-- MIMIC-IV hospital admissions. Age is the anchor age plus the years since the anchor year.
SELECT
    admissions.hadm_id AS stay_id,
    admissions.subject_id AS person_id,
    admissions.admittime AS start_date,
    admissions.dischtime AS end_date,
    -- Orders admissions that start on one day.
    epoch(TRY_CAST(admissions.admittime AS TIMESTAMP)) AS sequence,
    admissions.admission_type AS kind,
    TRY_CAST(patients.anchor_age AS INTEGER) + year(TRY_CAST(admissions.admittime AS DATE))
        - TRY_CAST(patients.anchor_year AS INTEGER) AS age,
    admissions.hospital_expire_flag AS died,
    admissions.admission_location,
    admissions.discharge_location,
    admissions.insurance,
    admissions.language,
    admissions.marital_status,
    admissions.race,
    admissions._origin
FROM admissions
LEFT JOIN patients USING (subject_id)
