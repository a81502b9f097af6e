-- OMOP persons. Coverage is the longest observation period, since the gaps between periods were not observed.
WITH periods AS (
  SELECT
    person_id::VARCHAR AS person_id,
    observation_period_start_date AS first_day,
    observation_period_end_date AS last_day
  FROM observation_period
  QUALIFY row_number() OVER (
    PARTITION BY person_id
    ORDER BY
      coalesce(TRY_CAST(last_day AS DATE), try_strptime(last_day::VARCHAR, ['%Y%m%d', '%d%b%Y'])::DATE)
      - coalesce(TRY_CAST(first_day AS DATE), try_strptime(first_day::VARCHAR, ['%Y%m%d', '%d%b%Y'])::DATE) DESC,
      first_day DESC
  ) = 1
),

deaths AS (
  SELECT person_id::VARCHAR AS person_id, min(death_date) AS death_date
  FROM death
  GROUP BY ALL
)

SELECT
  p._origin,
  p.person_id,
  CASE TRY_CAST(p.gender_concept_id AS BIGINT) WHEN 8507 THEN 'M' WHEN 8532 THEN 'F' END AS sex,
  TRY(make_date(p.year_of_birth::INTEGER, p.month_of_birth::INTEGER, p.day_of_birth::INTEGER)) AS birth_date,
  p.year_of_birth AS birth_year,
  deaths.death_date,
  location.state AS region,
  periods.first_day AS observed_from,
  periods.last_day AS observed_to,
  p.race_source_value AS race,
  p.ethnicity_source_value AS ethnicity
FROM person AS p
LEFT JOIN periods ON periods.person_id = p.person_id::VARCHAR
LEFT JOIN deaths ON deaths.person_id = p.person_id::VARCHAR
LEFT JOIN location ON TRY_CAST(location.location_id AS BIGINT) = TRY_CAST(p.location_id AS BIGINT)
