-- work.export_quality_tables: view, version 1, compiled from models/registry/exports.py
-- The input tables, with their persons. One that has no count of its own takes the registry's.
-- Reads: quality.tables, store.diagnoses, store.drugs, store.labs, store.persons, store.procedures, store.stays
--   source [TEXT] The input table: persons, stays, diagnoses and so on.
--   rows_read [BIGINT] Rows read. A line of a wide file counts once for each code in it, and at least once.
--   rows_kept [BIGINT] Rows that passed every rule.
--   rows_rejected [BIGINT] Faulty rows, which quality.rejects lists.
--   rows_dropped [BIGINT] Rows left out by a named rule, which quality.rules counts.
--   repairs [BIGINT] Repairs made to kept rows. A row can have two: one to its code and one to its date or stay.
--   records [BIGINT] Rows in core: more than rows_kept where a cell held several codes.
--   persons [BIGINT] The persons who have these rows.

WITH procedures_with_persons AS (
  SELECT COUNT(DISTINCT person_key) AS persons
  FROM store.procedures
),
labs_with_persons AS (
  SELECT COUNT(DISTINCT person_key) AS persons
  FROM store.labs
),
drugs_with_persons AS (
  SELECT COUNT(DISTINCT person_key) AS persons
  FROM store.drugs
),
stays_with_persons AS (
  SELECT COUNT(DISTINCT person_key) AS persons
  FROM store.stays
),
diagnoses_with_persons AS (
  SELECT COUNT(DISTINCT person_key) AS persons
  FROM store.diagnoses
),
procedures_combined AS (
  SELECT persons, 'procedures' AS source
  FROM procedures_with_persons
  UNION ALL
  SELECT persons, 'labs' AS source
  FROM labs_with_persons
  UNION ALL
  SELECT persons, 'drugs' AS source
  FROM drugs_with_persons
  UNION ALL
  SELECT persons, 'stays' AS source
  FROM stays_with_persons
  UNION ALL
  SELECT persons, 'diagnoses' AS source
  FROM diagnoses_with_persons
)
SELECT
  tables.source,
  tables.rows_read,
  tables.rows_kept,
  tables.rows_rejected,
  tables.rows_dropped,
  tables.repairs,
  tables.records,
  COALESCE(
    procedures_combined.persons,
    (
      SELECT COUNT(person_key) AS "Count(person_key)"
      FROM store.persons
    )
  ) AS persons
FROM quality.tables
LEFT OUTER JOIN procedures_combined ON tables.source = procedures_combined.source
