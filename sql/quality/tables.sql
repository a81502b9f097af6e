-- quality.tables: view, version 1, compiled from models/quality.py
-- One row per input table. Rows read equal rows kept plus rows rejected plus rows dropped.
-- Reads: quality.rules, work.ingest_counts
--   source [TEXT] The input table: persons, stays, diagnoses, procedures, labs or drugs.
--   rows_read [BIGINT] Rows read. A line of a wide file counts once for each code in it, and at least once.
--   rows_kept [BIGINT] Rows that passed every rule.
--   rows_rejected [BIGINT] Faulty rows, which quality.rejects lists.
--   rows_dropped [BIGINT] Rows left out by a named rule, which quality.rules counts.
--   repairs [BIGINT] Repairs made to kept rows. A row can have two: one to its code and one to its date or stay.
--   records [BIGINT] Rows in core: more than rows_kept where a cell held several codes.

SELECT
  ingest_counts.source,
  ingest_counts.rows_read,
  ingest_counts.rows_kept,
  COALESCE(t4.rows_rejected, 0) AS rows_rejected,
  COALESCE(t4.rows_dropped, 0) AS rows_dropped,
  COALESCE(t4.repairs, 0) AS repairs,
  ingest_counts.records
FROM work.ingest_counts AS ingest_counts
LEFT OUTER JOIN (
  SELECT
    rules.source,
    SUM(rules.rows) FILTER(WHERE
      rules.action = 'rejected') AS rows_rejected,
    SUM(rules.rows) FILTER(WHERE
      rules.action = 'dropped') AS rows_dropped,
    SUM(rules.rows) FILTER(WHERE
      rules.action = 'repaired') AS repairs
  FROM quality.rules AS rules
  GROUP BY
    1
) AS t4
  ON ingest_counts.source = t4.source
