-- work.export_quality_rules: view, version 1, compiled from models/registry/exports.py
-- The rules. A query's `dropped` text leaves only if the query spells it out: otherwise it is a row's own value.
-- Reads: quality.queries, quality.rules, work.export_quality_tables
--   source [TEXT] The input table: persons, stays, diagnoses and so on.
--   action [TEXT] rejected (faulty, and listed in quality.rejects), dropped (not wanted) or repaired (and kept).
--   rule [TEXT] The reason.
--   rows [BIGINT] Rows to which the rule applied.
--   persons [BIGINT] The persons who have these rows.

WITH queries_by_source AS (
  SELECT source, LISTAGG(query, ' ') AS query
  FROM quality.queries
  GROUP BY 1
),
queries_filtered AS (
  SELECT *
  FROM queries_by_source
  WHERE CONTAINS(LOWER(query), 'dropped')
),
rules_by_rule AS (
  SELECT
    rules.source,
    rules.action,
    CASE
      WHEN rules.action = 'dropped'
      AND queries_filtered.query IS NOT NULL
      AND NOT (CONTAINS(queries_filtered.query, '''' || REPLACE(rules.rule, '''', '''''') || ''''))
      AND NOT (
        rules.rule IN (
          'empty row',
          'repeated header',
          'row of totals, or a note',
          'fewer values than the header has columns',
          'more values than the header has columns',
          'a quote that is never closed',
          'suspected diagnosis (V)',
          'excluded diagnosis (A)',
          'past diagnosis (Z)',
          'left out by the query',
          'merged with another row by the query',
          'opted out',
          'no code',
          'no result',
          'no drug',
          'repeats another row',
          'the result is not numeric',
          'delivered before',
          'copy of an earlier file'
        )
      ) THEN 'other reasons'
      ELSE rules.rule
    END AS rule,
    SUM(rules.rows) AS rows
  FROM quality.rules
  LEFT OUTER JOIN queries_filtered ON rules.source = queries_filtered.source
  GROUP BY 1, 2, 3
)
SELECT
  rules_by_rule.source,
  rules_by_rule.action,
  rules_by_rule.rule,
  rules_by_rule.rows,
  export_quality_tables.persons
FROM rules_by_rule
INNER JOIN work.export_quality_tables ON rules_by_rule.source = export_quality_tables.source
