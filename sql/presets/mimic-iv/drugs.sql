-- MIMIC-IV prescriptions, by name. MIMIC has no ATC codes. An order lasts from its first day to its last.
SELECT
    subject_id AS person_id,
    starttime AS date,
    drug AS name,
    CASE
        WHEN TRY_CAST(stoptime AS DATE) >= TRY_CAST(starttime AS DATE)
        THEN TRY_CAST(stoptime AS DATE) - TRY_CAST(starttime AS DATE) + 1
    END AS days_supply,
    drug_type,
    route,
    dose_val_rx AS dose,
    dose_unit_rx AS dose_unit,
    _origin
FROM prescriptions
