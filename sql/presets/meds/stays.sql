-- MEDS has no stays of its own. The events that share a hadm_id or visit_id are one: from admission to discharge, or
-- else from the first event to the last. A visit with neither id is a stay by itself, which lasts until its "end".
WITH marked AS (
  SELECT
    subject_id,
    code,
    time,
    "end",
    regexp_matches(code, '^(HOSPITAL_ADMISSION|MIMIC_IV_Admission/|Visit/)') AS admits,
    code LIKE 'HOSPITAL_DISCHARGE%' OR code LIKE 'MIMIC_IV_Discharge_Location/%' AS discharges,
    coalesce(
      hadm_id::VARCHAR,
      visit_id::VARCHAR,
      CASE WHEN admits AND "end" NOT NULL THEN concat_ws('/', subject_id, time, code) END
    ) AS stay_id
  FROM events
)

SELECT
  stay_id,
  subject_id AS person_id,
  coalesce(min(time) FILTER (admits), min(time)) AS start_date,
  coalesce(
    max("end"::VARCHAR) FILTER (admits), coalesce(max(time) FILTER (discharges), max(time))::VARCHAR
  ) AS end_date,
  min(nullif(if(code LIKE '%//%', split_part(code, '//', 2), split_part(code, '/', 2)), '')) FILTER (admits) AS kind,
  bool_or(code LIKE '%/DIED') FILTER (discharges) AS died
FROM marked
WHERE stay_id NOT NULL
GROUP BY ALL
