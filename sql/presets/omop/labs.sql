-- OMOP measurements with a number. A test is named by its standard concept, which tells specimens apart.
WITH results AS (
  SELECT
    *,
    nullif(TRY_CAST(measurement_concept_id AS BIGINT), 0) AS test_id,
    nullif(TRY_CAST(unit_concept_id AS BIGINT), 0) AS unit_id
  FROM measurement
)

SELECT
  m._origin,
  m.person_id,
  m.measurement_date AS date,
  coalesce(tests.concept_name, 'concept ' || m.test_id, m.measurement_source_value::VARCHAR) AS test,
  CASE TRY_CAST(m.operator_concept_id AS BIGINT)
    WHEN 4171756 THEN '<'
    WHEN 4171754 THEN '<='
    WHEN 4172704 THEN '>'
    WHEN 4171755 THEN '>='
    ELSE ''
  END || m.value_as_number AS value,
  coalesce(units.concept_code::VARCHAR, m.unit_source_value::VARCHAR, 'concept ' || m.unit_id) AS unit,
  CASE WHEN m.value_as_number IS NULL THEN 'no numeric result' END AS dropped
FROM results AS m
LEFT JOIN concept AS tests ON TRY_CAST(tests.concept_id AS BIGINT) = m.test_id
LEFT JOIN concept AS units ON TRY_CAST(units.concept_id AS BIGINT) = m.unit_id
