-- Danish hospital contacts. Each register numbers its own, so a stay's id starts with lpr2-, psyk- or lpr3-.
WITH lpr2 AS (
  SELECT 'lpr2-' AS register, * FROM lpr_adm
  UNION ALL BY NAME
  SELECT 'psyk-' AS register, * FROM psyk_adm
)

SELECT
  _origin,
  register || coalesce(recnum::VARCHAR, k_recnum::VARCHAR) AS stay_id,
  coalesce(pnr::VARCHAR, v_cpr::VARCHAR) AS person_id,
  d_inddto::VARCHAR AS start_date,
  d_uddto::VARCHAR AS end_date,
  CASE TRY_CAST(c_pattype AS INTEGER)
    WHEN 0 THEN 'inpatient'
    WHEN 1 THEN 'day patient'
    -- From 2014 an emergency visit is an acute outpatient contact.
    WHEN 2 THEN CASE WHEN TRY_CAST(c_indm AS INTEGER) = 1 THEN 'emergency' ELSE 'outpatient' END
    WHEN 3 THEN 'emergency'
  END AS kind,
  NULL::VARCHAR AS dropped
FROM lpr2

-- LPR3 does not say whether a patient was admitted: kind is the contact type, such as ALCA00 for attendance in person.
UNION ALL
SELECT
  _origin,
  'lpr3-' || dw_ek_kontakt,
  pnr::VARCHAR,
  kont_starttidspunkt::VARCHAR,
  kont_sluttidspunkt::VARCHAR,
  kont_type::VARCHAR,
  CASE
    WHEN upper(lprindberetningssystem) NOT IN ('LPR3', 'MINIPAS') AND EXISTS (FROM lpr_adm) THEN 'also in LPR2'
  END
FROM lpr_a_kontakt

UNION ALL
SELECT
  _origin,
  'lpr3-' || dw_ek_kontakt,
  coalesce(pnr::VARCHAR, cpr::VARCHAR),
  dato_start::VARCHAR,
  dato_slut::VARCHAR,
  kontakttype::VARCHAR,
  CASE WHEN dw_ek_kontakt::VARCHAR IN (SELECT dw_ek_kontakt::VARCHAR FROM lpr_a_kontakt) THEN 'also in LPR_A' END
FROM kontakter
