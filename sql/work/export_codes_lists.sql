-- work.export_codes_lists: view, version 1, compiled from models/codes/exports.py
-- The codes that somebody has, with their persons.
-- Reads: codes.lists, store.codes, store.diagnoses
--   list [TEXT] Name of the code list.
--   system [TEXT] Code system: icd9 or icd10.
--   code [TEXT] Diagnosis code in upper case with no dot.
--   title [TEXT] What the code means.
--   diagnoses [BIGINT] Number of recorded diagnoses with this code.
--   persons [BIGINT] Persons with the code.

SELECT
  t12.*
  EXCLUDE (held)
FROM (
  SELECT
    lists.list,
    lists.system,
    lists.code,
    lists.title,
    lists.diagnoses,
    t11.held,
    t11.persons
  FROM codes.lists AS lists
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
            lists_2.code
          FROM codes.lists AS lists_2
        )
    ) AS t9
    GROUP BY
      1,
      2
  ) AS t11
    ON lists.code = t11.code AND t11.held = lists.system
) AS t12
