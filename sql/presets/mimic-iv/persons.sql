-- MIMIC-IV persons. The anchor age holds for the whole anchor year, so birth is on 1 January. Over 89 it is 91.
-- Diagnoses are recorded only in stays, so coverage ends with the last one, whatever labs follow.
WITH last_stays AS (
    SELECT subject_id, max(greatest(TRY_CAST(admittime AS DATE), TRY_CAST(dischtime AS DATE))) AS last_day
    FROM admissions
    GROUP BY subject_id
)

SELECT
    patients.subject_id AS person_id,
    patients.gender AS sex,
    make_date(TRY_CAST(patients.anchor_year AS INTEGER) - TRY_CAST(patients.anchor_age AS INTEGER), 1, 1)
        AS birth_date,
    patients.dod AS death_date,
    last_stays.last_day AS observed_to,
    patients.anchor_year_group,
    patients._origin
FROM patients
LEFT JOIN last_stays USING (subject_id)
