-- quality.tables: view, version 3, compiled from models/registry/quality.py
-- One row per input table. Rows read equal rows kept plus rows rejected plus rows dropped.
-- Reads: quality.rules, work.ingest_counts
--   source [TEXT] The input table: persons, stays, diagnoses and so on.
--   rows_read [BIGINT] Rows read. A line of a wide file counts once for each code in it, and at least once.
--   rows_kept [BIGINT] Rows that passed every rule.
--   rows_rejected [BIGINT] Faulty rows, which quality.rejects lists.
--   rows_dropped [BIGINT] Rows left out by a named rule, which quality.rules counts.
--   repairs [BIGINT] Repairs made to kept rows. A row can have two: one to its code and one to its date or stay.
--   records [BIGINT] Rows in core: more than rows_kept where a cell held several codes.

WITH ingest_counts_by_source AS (
  SELECT source, SUM(rows_read) AS rows_read, SUM(rows_kept) AS rows_kept, SUM(records) AS records
  FROM work.ingest_counts
  GROUP BY 1
),
rules_by_source AS (
  SELECT
    source,
    SUM(rows) FILTER(WHERE action = 'rejected') AS rows_rejected,
    SUM(rows) FILTER(WHERE action = 'dropped') AS rows_dropped,
    SUM(rows) FILTER(WHERE action = 'repaired') AS repairs
  FROM quality.rules
  GROUP BY 1
)
SELECT
  ingest_counts_by_source.source,
  COALESCE(ingest_counts_by_source.rows_read, 0) AS rows_read,
  COALESCE(ingest_counts_by_source.rows_kept, 0) AS rows_kept,
  COALESCE(rules_by_source.rows_rejected, 0) AS rows_rejected,
  COALESCE(rules_by_source.rows_dropped, 0) AS rows_dropped,
  COALESCE(rules_by_source.repairs, 0) AS repairs,
  COALESCE(ingest_counts_by_source.records, 0) AS records
FROM ingest_counts_by_source
LEFT OUTER JOIN rules_by_source ON ingest_counts_by_source.source = rules_by_source.source
