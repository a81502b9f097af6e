-- OMOP persons. A birth with a month and no day is given as that month.
SELECT
  p._origin,
  p.person_id,
  CASE TRY_CAST(p.gender_concept_id AS BIGINT) WHEN 8507 THEN 'M' WHEN 8532 THEN 'F' END AS sex,
  coalesce(
    TRY(make_date(p.year_of_birth::INTEGER, p.month_of_birth::INTEGER, p.day_of_birth::INTEGER))::VARCHAR,
    strftime(TRY(make_date(p.year_of_birth::INTEGER, p.month_of_birth::INTEGER, 1)), '%Y-%m')
  ) AS birth_date,
  p.year_of_birth AS birth_year,
  location.state AS region,
  p.race_source_value AS race,
  p.ethnicity_source_value AS ethnicity
FROM person AS p
LEFT JOIN location ON TRY_CAST(location.location_id AS BIGINT) = TRY_CAST(p.location_id AS BIGINT)
