-- quality.tables: view, version 2, compiled from models/registry/quality.py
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
  t3.source,
  COALESCE(t3.rows_read, 0) AS rows_read,
  COALESCE(t3.rows_kept, 0) AS rows_kept,
  COALESCE(t5.rows_rejected, 0) AS rows_rejected,
  COALESCE(t5.rows_dropped, 0) AS rows_dropped,
  COALESCE(t5.repairs, 0) AS repairs,
  COALESCE(t3.records, 0) AS records
FROM (
  SELECT
    ingest_counts.source,
    SUM(ingest_counts.rows_read) AS rows_read,
    SUM(ingest_counts.rows_kept) AS rows_kept,
    SUM(ingest_counts.records) AS records
  FROM work.ingest_counts AS ingest_counts
  GROUP BY
    1
) AS t3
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
) AS t5
  ON t3.source = t5.source
