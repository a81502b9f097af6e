-- OMOP drug exposures. The ATC code is known only where the source recorded one; RxNorm is not mapped to it.
WITH exposures AS (
  SELECT
    *,
    nullif(TRY_CAST(drug_concept_id AS BIGINT), 0) AS standard_id,
    nullif(TRY_CAST(drug_source_concept_id AS BIGINT), 0) AS source_id,
    TRY_CAST(days_supply AS INTEGER) AS supplied,
    -- The end is required, so a source that does not know it repeats the start.
    TRY_CAST(drug_exposure_end_date AS DATE) - TRY_CAST(drug_exposure_start_date AS DATE) + 1 AS lasted
  FROM drug_exposure
)

SELECT
  d._origin,
  d.person_id,
  d.drug_exposure_start_date AS date,
  CASE
    WHEN source.vocabulary_id = 'ATC' THEN source.concept_code::VARCHAR
    WHEN regexp_full_match(d.drug_source_value::VARCHAR, '[A-Z]\d\d[A-Z]{2}\d\d') THEN d.drug_source_value::VARCHAR
  END AS atc,
  coalesce(
    standard.concept_name, source.concept_name, d.drug_source_value::VARCHAR, 'concept ' || d.standard_id
  ) AS name,
  CASE WHEN supplied > 0 THEN supplied WHEN lasted > 1 THEN lasted END AS days_supply,
  d.quantity,
  CASE WHEN supplied < 0 THEN 'a negative supply, as of a reversed claim' END AS dropped
FROM exposures AS d
LEFT JOIN concept AS standard ON TRY_CAST(standard.concept_id AS BIGINT) = d.standard_id
LEFT JOIN concept AS source ON TRY_CAST(source.concept_id AS BIGINT) = d.source_id
