-- Danish persons: sex and birth from the population register (BEF), deaths from DOD, and coverage from migrations
-- (VNDS). Coverage is the latest spell of residence, since time abroad was not observed.
WITH population AS (
  SELECT
    pnr::VARCHAR AS person_id,
    arg_max(upper(koen::VARCHAR), _origin) AS sex,
    arg_max(coalesce(foed_dag::VARCHAR, foed_dato::VARCHAR), _origin) AS birth_date
  FROM bef
  GROUP BY ALL
),

deaths AS (
  SELECT pnr::VARCHAR AS person_id, min(doddato) AS death_date
  FROM dod
  GROUP BY ALL
),

moves AS (
  SELECT
    pnr::VARCHAR AS person_id,
    upper(indud_kode) AS direction,
    CASE
      WHEN regexp_full_match(haend_dato::VARCHAR, '\d{4}-.*') THEN haend_dato::DATE
      ELSE strptime(haend_dato::VARCHAR, ['%Y%m%d', '%d%b%Y', '%d.%m.%Y', '%d-%m-%Y', '%d/%m/%Y'])::DATE
    END AS day
  FROM vnds
),

residence AS (
  SELECT person_id, max(day) FILTER (direction = 'I') AS arrived, max(day) FILTER (direction = 'U') AS departed
  FROM moves
  GROUP BY person_id
)

SELECT
  person_id,
  CASE WHEN sex IN ('1', '1.0', 'M') THEN 'M' WHEN sex IN ('2', '2.0', 'K') THEN 'F' END AS sex,
  birth_date,
  death_date,
  arrived AS observed_from,
  CASE WHEN arrived IS NULL OR departed > arrived THEN departed END AS observed_to
FROM population
FULL JOIN deaths USING (person_id)
FULL JOIN residence USING (person_id)
