-- OMOP conditions, as the ICD codes that the source recorded. Standard concepts are never mapped back to ICD.
-- The concept table names a code's system. Without it the source value's form does, and where the form fits both
-- systems (E883, V420), the other codes of the visit, or else of the whole table.
WITH vocabulary AS (
  SELECT
    TRY_CAST(concept_id AS BIGINT) AS concept_id,
    concept_code::VARCHAR AS code,
    vocabulary_id AS name,
    CASE
      WHEN vocabulary_id = 'ICD9CM' THEN 'icd9'
      WHEN regexp_full_match(vocabulary_id, 'ICD10[A-Za-z]{0,2}|CIM10|KCD\d') THEN 'icd10'
    END AS system
  FROM concept
  WHERE TRY_CAST(concept_id AS BIGINT) <> 0
),

-- OMOP files some ICD codes, such as those for a transplant or for dialysis, under other domains.
elsewhere AS (
  SELECT
    _origin, person_id::VARCHAR AS person_id, visit_occurrence_id::VARCHAR AS stay_id,
    observation_date::VARCHAR AS date, TRY_CAST(observation_source_concept_id AS BIGINT) AS concept_id
  FROM observation
  UNION ALL
  SELECT
    _origin, person_id::VARCHAR, visit_occurrence_id::VARCHAR,
    procedure_date::VARCHAR, TRY_CAST(procedure_source_concept_id AS BIGINT)
  FROM procedure_occurrence
  UNION ALL
  SELECT
    _origin, person_id::VARCHAR, visit_occurrence_id::VARCHAR,
    measurement_date::VARCHAR, TRY_CAST(measurement_source_concept_id AS BIGINT)
  FROM measurement
),

records AS (
  SELECT
    _origin,
    person_id::VARCHAR AS person_id,
    visit_occurrence_id::VARCHAR AS stay_id,
    condition_start_date::VARCHAR AS date,
    TRY_CAST(condition_source_concept_id AS BIGINT) AS concept_id,
    upper(trim(condition_source_value::VARCHAR)) AS source_value,
    TRY_CAST(condition_status_concept_id AS BIGINT) AS status,
    TRY_CAST(condition_type_concept_id AS BIGINT) AS type
  FROM condition_occurrence
  UNION ALL BY NAME
  SELECT * FROM elsewhere WHERE concept_id IN (SELECT concept_id FROM vocabulary WHERE system NOT NULL)
),

-- Read codes (H33.., C1093) can have the form of ICD-10. Their padding gives them away, and then no form is trusted.
forms AS (
  SELECT
    source_value,
    NOT bool_or(regexp_full_match(source_value, '[A-Z]\w{1,2}\.{2,3}(\d\d)?')) OVER () AS trusted,
    trusted
      AND regexp_full_match(source_value, '(\d{3}|V\d\d)(\.?\d{1,2})?|E(0[0-3]|[89]\d)\d(\.?\d)?') AS fits_icd9,
    trusted
      AND regexp_full_match(source_value, '[A-Z]\d[0-9AB](\.?[0-9A-Z]{1,4})?[-.†*+!]*')
      AND NOT regexp_full_match(source_value, 'E9\d\d+') AS fits_icd10
  FROM (SELECT DISTINCT source_value FROM records ANTI JOIN vocabulary USING (concept_id))
),

judged AS (
  SELECT
    records.*,
    CASE WHEN vocabulary.system NOT NULL THEN vocabulary.code ELSE source_value END AS code,
    vocabulary.name AS vocabulary,
    vocabulary.name IS NULL AND fits_icd9 AND fits_icd10 AS fits_both,
    CASE
      WHEN vocabulary.name NOT NULL THEN vocabulary.system
      WHEN fits_icd9 AND NOT fits_icd10 THEN 'icd9'
      WHEN fits_icd10 AND NOT fits_icd9 THEN 'icd10'
    END AS own_system,
    status IN (32901, 32902, 32903) OR type = 44786627 AS is_primary
  FROM records
  LEFT JOIN vocabulary USING (concept_id)
  LEFT JOIN forms USING (source_value)
),

visit_systems AS (
  SELECT stay_id, min(own_system) AS system
  FROM judged
  GROUP BY stay_id
  HAVING min(own_system) = max(own_system)
),

whole_table AS (
  SELECT
    CASE WHEN min(own_system) = max(own_system) THEN min(own_system) END AS system,
    bool_or(is_primary) AS has_roles
  FROM judged
),

settled AS (
  SELECT
    judged.*,
    has_roles,
    CASE WHEN fits_both THEN coalesce(visit_systems.system, whole_table.system) ELSE own_system END AS system
  FROM judged
  LEFT JOIN visit_systems USING (stay_id)
  CROSS JOIN whole_table
)

SELECT
  d._origin,
  d.person_id,
  v.visit_occurrence_id AS stay_id,
  d.code,
  d.system,
  -- Billed diagnoses are usually given the day of admission, but are not known before discharge.
  nullif(d.date, v.visit_start_date::VARCHAR) AS date,
  CASE WHEN d.is_primary THEN 'primary' WHEN d.has_roles THEN 'secondary' END AS role,
  CASE
    WHEN d.system IS NULL AND d.fits_both THEN 'could be ICD-9 or ICD-10'
    WHEN d.system IS NULL THEN 'not an ICD code' || coalesce(' (' || d.vocabulary || ')', '')
    WHEN d.status = 32899 THEN 'preliminary diagnosis'
  END AS dropped
FROM settled AS d
LEFT JOIN visit_occurrence AS v ON v.visit_occurrence_id::VARCHAR = d.stay_id
