-- work.export_codes_crosswalk: view, version 1, compiled from models/codes/exports.py
-- The codes that somebody has, with their persons.
-- Reads: codes.crosswalk, store.codes, store.diagnoses
--   code [TEXT] Diagnosis code in upper case with no dot.
--   title [TEXT] What the code means.
--   icd10_category [TEXT] The category chosen; null if unmapped.
--   status [TEXT] unique; ambiguous (its alternatives lie in several categories); combination (it needs further categories beside the chosen one); or unmapped.
--   candidates [TEXT] Every ICD-10 category that the crosswalk gives for the code, separated by spaces.
--   diagnoses [BIGINT] Number of recorded diagnoses with this code.
--   persons [BIGINT] Persons with the code.

SELECT
  t12.*
  EXCLUDE (held)
FROM (
  SELECT
    crosswalk.code,
    crosswalk.title,
    crosswalk.icd10_category,
    crosswalk.status,
    crosswalk.candidates,
    crosswalk.diagnoses,
    t11.held,
    t11.persons
  FROM codes.crosswalk AS crosswalk
  INNER JOIN (
    SELECT
      t9.code,
      t9.system AS held,
      COUNT(DISTINCT t9.person_key) AS persons
    FROM (
      SELECT
        *
      FROM (
        SELECT
          t7.person_key,
          t7.code_key,
          codes.system,
          codes.code,
          codes.category,
          codes.analysis_category,
          codes.known,
          codes.title
        FROM (
          SELECT
            diagnoses.person_key,
            diagnoses.code_key
          FROM store.diagnoses AS diagnoses
        ) AS t7
        INNER JOIN store.codes AS codes
          ON t7.code_key = codes.code_key
      ) AS t8
      WHERE
        t8.code IN (
          SELECT
            crosswalk_2.code
          FROM codes.crosswalk AS crosswalk_2
        )
    ) AS t9
    GROUP BY
      1,
      2
  ) AS t11
    ON crosswalk.code = t11.code AND t11.held = 'icd9'
) AS t12
