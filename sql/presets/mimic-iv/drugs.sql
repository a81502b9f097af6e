-- MIMIC-IV prescriptions, by name. MIMIC has no ATC codes.
SELECT
    subject_id AS person_id,
    starttime AS date,
    drug AS name,
    _origin
FROM prescriptions
