-- work.effect_firsts: portable table, version 1, compiled from models/effects/history.py
-- Each entry's first record of each category.
-- Reads: store.diagnoses, work.code_categories, work.effect_categories, work.effect_windows
--   entry_key [INT] The entry's number in this build, unique over all comparisons. Not stable.
--   number [INT] The category's place in order, from 0.
--   day [INT] Days from the index date to the first record; 0 if that is history.
--   doubtful [BOOLEAN] Whether it is history only by a code given at a later discharge, so may have arisen after entry.

WITH code_categories_joined AS (
  SELECT code_categories.code_key, effect_categories.number
  FROM work.code_categories
  INNER JOIN work.effect_categories ON code_categories.category = effect_categories.category
),
diagnoses_with_sure AS (
  SELECT
    effect_windows.entry_key,
    code_categories_joined.number,
    CAST(CASE
      WHEN diagnoses.date > effect_windows.index_date
      AND (
        diagnoses.date > effect_windows.known_until
        OR COALESCE(
          NOT diagnoses.present_on_admission,
          diagnoses.stay_key = effect_windows.index_stay
          AND diagnoses.date < effect_windows.known_until,
          FALSE
        )
      ) THEN DATE_DIFF('DAY', effect_windows.index_date, diagnoses.date)
      ELSE 0
    END AS INT) AS day,
    NOT (diagnoses.date > effect_windows.index_date)
    OR COALESCE(diagnoses.present_on_admission, FALSE) AS sure
  FROM store.diagnoses
  INNER JOIN work.effect_windows ON diagnoses.person_key = effect_windows.person_key
  INNER JOIN code_categories_joined ON diagnoses.code_key = code_categories_joined.code_key
),
diagnoses_by_number AS (
  SELECT entry_key, number, MIN(day) AS day, BOOL_OR(CAST(sure AS BOOLEAN)) AS sure
  FROM diagnoses_with_sure
  GROUP BY 1, 2
)
SELECT entry_key, number, day, day = 0 AND NOT sure AS doubtful
FROM diagnoses_by_number
