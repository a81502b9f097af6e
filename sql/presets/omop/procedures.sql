-- OMOP procedures, in the source's own codes. The ICD diagnoses that OMOP files here are read as diagnoses.
SELECT
  p._origin,
  p.person_id,
  coalesce(concept.concept_code::VARCHAR, p.procedure_source_value::VARCHAR) AS code,
  p.procedure_date AS date,
  CASE
    WHEN regexp_full_match(concept.vocabulary_id, 'ICD9CM|ICD10[A-Za-z]{0,2}|CIM10|KCD\d') THEN 'read as a diagnosis'
  END AS dropped
FROM procedure_occurrence AS p
LEFT JOIN concept
  ON TRY_CAST(concept.concept_id AS BIGINT) = nullif(TRY_CAST(p.procedure_source_concept_id AS BIGINT), 0)
