-- OMOP visits. The main kinds get plain names; any other takes its name from the concept table, or keeps its id.
SELECT
  v._origin,
  v.visit_occurrence_id AS stay_id,
  v.person_id,
  v.visit_start_date AS start_date,
  v.visit_end_date AS end_date,
  CASE
    WHEN TRY_CAST(v.visit_concept_id AS BIGINT) IN (9201, 262, 8717) THEN 'inpatient'
    WHEN TRY_CAST(v.visit_concept_id AS BIGINT) IN (9202, 8756) THEN 'outpatient'
    WHEN TRY_CAST(v.visit_concept_id AS BIGINT) IN (9203, 8870) THEN 'emergency'
    WHEN TRY_CAST(v.visit_concept_id AS BIGINT) <> 0 THEN coalesce(concept.concept_name, v.visit_concept_id::VARCHAR)
  END AS kind
FROM visit_occurrence AS v
LEFT JOIN concept ON TRY_CAST(concept.concept_id AS BIGINT) = TRY_CAST(v.visit_concept_id AS BIGINT)
