-- Danish diagnoses. The action diagnosis (A) is primary; secondary (B), underlying (G) and complication (C) diagnoses
-- are secondary. Referral, temporary and retracted diagnoses were never confirmed, and are counted and left out.
WITH lpr2 AS (
  SELECT 'lpr2-' AS register, * FROM lpr_diag
  UNION ALL BY NAME
  SELECT 'psyk-' AS register, * FROM psyk_diag
),

also_in_lpr2 AS (
  SELECT dw_ek_kontakt::VARCHAR
  FROM lpr_a_kontakt
  WHERE upper(lprindberetningssystem) NOT IN ('LPR3', 'MINIPAS') AND EXISTS (FROM lpr_adm)
),

records AS (
  SELECT
    _origin,
    register || coalesce(recnum::VARCHAR, v_recnum::VARCHAR) AS stay_id,
    c_diag::VARCHAR AS code,
    upper(c_diagtype) AS type,
    NULL::VARCHAR AS retracted,
    NULL::VARCHAR AS repeated
  FROM lpr2

  UNION ALL
  SELECT
    _origin,
    'lpr3-' || dw_ek_kontakt,
    diag_kode,
    upper(diag_kode_type),
    upper(senere_afkraeftet::VARCHAR),
    CASE WHEN dw_ek_kontakt::VARCHAR IN (FROM also_in_lpr2) THEN 'also in LPR2' END
  FROM lpr_a_diagnose

  UNION ALL
  SELECT
    _origin,
    'lpr3-' || dw_ek_kontakt,
    diagnosekode,
    upper(diagnosetype),
    upper(senere_afkraeftet::VARCHAR),
    CASE WHEN dw_ek_kontakt::VARCHAR IN (SELECT dw_ek_kontakt::VARCHAR FROM lpr_a_kontakt) THEN 'also in LPR_A' END
  FROM diagnoser
)

SELECT
  _origin,
  stay_id,
  code,
  CASE WHEN type = 'A' THEN 'primary' ELSE 'secondary' END AS role,
  CASE
    WHEN repeated NOT NULL THEN repeated
    WHEN retracted IN ('JA', 'J', '1', '1.0', 'TRUE') THEN 'retracted later'
    WHEN type = 'H' THEN 'referral diagnosis'
    WHEN type = 'M' THEN 'temporary diagnosis'
    WHEN type = '+' THEN 'supplementary code'
    WHEN type IS NULL OR type NOT IN ('A', 'B', 'C', 'G') THEN 'unknown type of diagnosis'
    WHEN regexp_full_match(code, '\d+|[EY]\d{4}') THEN 'ICD-8 code'
    WHEN upper(code) LIKE 'EU%' THEN 'external cause, not ICD-10'
  END AS dropped
FROM records
