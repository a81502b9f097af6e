-- OMOP procedures, in the source's own codes.
SELECT
  p._origin,
  p.person_id,
  coalesce(concept.concept_code::VARCHAR, p.procedure_source_value::VARCHAR) AS code,
  p.procedure_date AS date
FROM procedure_occurrence AS p
LEFT JOIN concept
  ON TRY_CAST(concept.concept_id AS BIGINT) = nullif(TRY_CAST(p.procedure_source_concept_id AS BIGINT), 0)
