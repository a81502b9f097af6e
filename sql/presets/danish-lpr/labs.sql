-- The Danish lab register's table for research. A test is its NPU code, which fixes the specimen.
SELECT
  _origin,
  coalesce(pnr::VARCHAR, patient_cpr::VARCHAR) AS person_id,
  samplingdate AS date,
  analysiscode AS test,
  value,
  unit,
  CASE
    WHEN value IS NULL OR NOT regexp_full_match(value::VARCHAR, '[<>=\s+-]*[\d.,]+([eE][+-]?\d+)?') THEN 'no numeric result'
  END AS dropped
FROM lab_forsker
