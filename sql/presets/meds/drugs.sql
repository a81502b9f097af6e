-- MEDS drugs, as in MEDICATION//START//Heparin, MEDICATION//Heparin//Administered, ATC/A10BA02 and RxNorm/860975.
WITH titles AS (
  SELECT code, min(nullif(description, '')) AS title
  FROM codes
  GROUP BY code
),

medicines AS (
  SELECT
    code,
    string_split(code, '//') AS parts,
    nullif(regexp_extract(code, '(?:^|/)ATC/+([A-Z]\d\d[A-Z]{0,2}\d{0,2})$', 1), '') AS atc,
    CASE
      WHEN code LIKE 'MIMIC_IV_Drug/%' THEN regexp_replace(code, '^.*?/', '')
      WHEN parts[1] <> 'MEDICATION' OR atc NOT NULL THEN coalesce(title, code)
      WHEN parts[2] IN ('START', 'STOP') THEN parts[3]
      ELSE parts[2]
    END AS name,
    CASE
      WHEN parts[2] = 'STOP' THEN 'stopped or not given'
      WHEN regexp_full_match(parts[3], '(Not |Hold |Stopped|Removed$).*') THEN 'stopped or not given'
      WHEN name = 'UNK' THEN 'the drug is not named'
    END AS dropped
  FROM (SELECT DISTINCT code FROM events WHERE regexp_matches(code, '^(MEDICATION|ATC|RxNorm|NDC|MIMIC_IV_Drug)/'))
  LEFT JOIN titles USING (code)
)

SELECT e._origin, e.subject_id AS person_id, e.time AS date, medicines.atc, medicines.name, medicines.dropped
FROM events AS e
JOIN medicines ON medicines.code = e.code
