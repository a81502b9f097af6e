-- MIMIC-IV hospital admissions. Age is the anchor age plus the years since the anchor year.
-- An organ donor is admitted again just after dying. That is no readmission.
WITH deaths AS (
    SELECT subject_id, min(admitted) AS fatal_start, min(died_at) AS died_at
    FROM (
        SELECT
            subject_id,
            TRY_CAST(admittime AS TIMESTAMP) AS admitted,
            TRY_CAST(coalesce(deathtime::VARCHAR, dischtime::VARCHAR) AS TIMESTAMP) AS died_at
        FROM admissions
        WHERE TRY_CAST(hospital_expire_flag AS INTEGER) = 1
    )
    GROUP BY subject_id
)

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
    CASE
        WHEN TRY_CAST(admittime AS TIMESTAMP) > fatal_start
            AND (TRY_CAST(admittime AS TIMESTAMP) >= died_at OR TRY_CAST(hospital_expire_flag AS INTEGER) = 1)
        THEN 'begins after a death in hospital'
    END AS dropped,
    admissions._origin
FROM admissions
-- A patient who is listed twice still has each stay once.
LEFT JOIN (
    SELECT subject_id, min(anchor_age) AS anchor_age, min(anchor_year) AS anchor_year FROM patients GROUP BY subject_id
) AS patients USING (subject_id)
LEFT JOIN deaths USING (subject_id)
