-- work.indices_masks: portable table, version 1, compiled from models/indices/scores.py
-- The conditions in each entry's window, as bit masks. An entry with none has no row.
-- Reads: cohorts.index_stays, store.stays, work.indices_known
--   entry_key [INT] The entry's number in this build, unique over all cohorts. Not stable.
--   index_name [TEXT] Name of the index: charlson, elixhauser, or one under [indices].
--   word [INT] Which of the index's bit masks, from 0. Each holds 31 conditions.
--   mask [BIGINT] Bit i is set if the word's condition i is present, and bit 31 + i if a graver one supersedes it.

SELECT
  t7.entry_key,
  t7.index_name,
  t7.word,
  BIT_OR(t7.mask) AS mask
FROM (
  SELECT
    *
  FROM (
    SELECT
      indices_known.entry_key,
      indices_known.stay_key,
      indices_known.date,
      indices_known.index_stay,
      indices_known.first_day,
      indices_known.last_sequence,
      indices_known.index_name,
      indices_known.word,
      indices_known.mask,
      stays.sequence,
      index_stays.entry_key AS entry_key_right,
      index_stays.stay_key AS stay_key_right
    FROM work.indices_known AS indices_known
    LEFT OUTER JOIN store.stays AS stays
      ON indices_known.stay_key = stays.stay_key
    LEFT OUTER JOIN cohorts.index_stays AS index_stays
      ON indices_known.entry_key = index_stays.entry_key AND indices_known.stay_key = index_stays.stay_key
  ) AS t6
  WHERE
    CASE
      WHEN t6.entry_key_right IS NOT NULL
      THEN t6.index_stay
      ELSE (
        (
          t6.first_day IS NULL
        ) OR (
          t6.date >= t6.first_day
        )
      )
      AND (
        (
          t6.last_sequence IS NULL
        )
        OR (
          t6.sequence <= t6.last_sequence
        )
      )
    END
) AS t7
GROUP BY
  1,
  2,
  3
