-- OMOP deaths.
SELECT _origin, person_id, death_date
FROM death
