-- work.indices_placed: view, version 1, compiled from models/indices/scores.py
-- Each diagnosis with its place in time. Only an order needs the stays.
-- Reads: store.diagnoses, store.source, store.stays
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   stay_key [BIGINT] The stay's number in this build: unique, but with gaps. Not stable.
--   code_key [INT] The code's number in store.codes.
--   date [DATE] Day of the diagnosis: its own date, or else the last day of its stay.
--   role [TEXT] primary, secondary, or null where the source has no roles.
--   present_on_admission [BOOLEAN] Whether the person had it on arrival; null where the source does not say.
--   position [BIGINT] Its day as a number; else its stay's place; else 0.

WITH source_filtered AS (
  SELECT *
  FROM store.source
  WHERE calendar = 'order'
),
stays_joined AS (
  SELECT stays.stay_key, stays.sequence
  FROM store.stays
  CROSS JOIN source_filtered
)
SELECT
  diagnoses.person_key,
  diagnoses.stay_key,
  diagnoses.code_key,
  diagnoses.date,
  diagnoses.role,
  diagnoses.present_on_admission,
  CASE source.calendar
    WHEN 'order' THEN stays_joined.sequence
    WHEN 'none' THEN 0
    ELSE DATE_DIFF('DAY', MAKE_DATE(2000, 1, 1), diagnoses.date)
  END AS "position"
FROM store.diagnoses
LEFT OUTER JOIN stays_joined ON diagnoses.stay_key = stays_joined.stay_key
CROSS JOIN store.source
