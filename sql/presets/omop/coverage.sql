-- OMOP observation periods. Nothing was observed in the gaps between them.
SELECT _origin, person_id, observation_period_start_date AS observed_from, observation_period_end_date AS observed_to
FROM observation_period
