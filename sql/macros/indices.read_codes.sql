-- The codes in each distinct value of a table that has the columns declared (a system's name) and cell (text).
-- A value that holds anything but codes of that system is an error.
CREATE OR REPLACE MACRO indices.read_codes(cells) AS TABLE
WITH _named AS (
  SELECT DISTINCT t.declared, t.cell, regexp_replace(lower(t.declared), '^icd|cm$|\.0$|[ _-]', '', 'g') AS name
  FROM query_table(cells) AS t
  WHERE NOT regexp_full_match(upper(trim(t.cell)), '[._-]*|\?|#?N/A|NA|<NA>|NULL|NAN|NONE|\\N|MISSING|UNKNOWN')
),
_numbers AS (
  SELECT cell, regexp_extract(cell, '^[\s"''\[]*([0-9]*[1-9][0-9]*)[\s"''\]]*$', 1) AS number
  FROM _named
  WHERE name = '9'
),
-- Only a column of full, undotted codes, none of which starts with a zero, shows that 389 was 038.9.
_lost AS (
  SELECT n.cell
  FROM _numbers AS n
  JOIN work.indices_lost_zeros AS z ON n.number = z.number
  WHERE (SELECT bool_or(length(a.number) IN (4, 5)) AND NOT bool_or(starts_with(a.number, '0')) FROM _numbers AS a)
),
_words AS (
  SELECT declared, cell, name, unnest(regexp_extract_all(
    regexp_replace(upper(cell), '([A-Z][0-9.]{2,})\++[0-9]{1,2}\b', '\1', 'g'), '[^\s,;|/&†‡*+!"''\[\]]+'
  )) AS word
  FROM _named
),
_tokens AS (
  SELECT
    declared, cell, name,
    regexp_replace(regexp_replace(word, '([0-9A-Z])(\.?-+|\.)$', '\1'), '^(D?[A-Z][0-9]{2})(\.X+|X)$', '\1') AS token,
    avg(regexp_full_match(word, '[A-Z][0-9]{2}(\.?[0-9]{1,2})?[LRB]?G[LRB]?')::INTEGER) OVER () AS confirmed
  FROM _words
)
SELECT
  declared,
  cell,
  CASE
    WHEN name = '9' THEN 'icd9'
    WHEN name IN ('10', '10dk') THEN 'icd10'
    ELSE error(format('"{}" is not a code system. Write icd9, icd10 or icd10-dk.', coalesce(declared, '')))
  END AS system,
  CASE
    WHEN name = '9' AND (regexp_matches(token, '^[0-9]{1,2}(\.|$)') OR cell IN (FROM _lost))
      THEN error(format('The ICD-9 code "{}" has lost its leading zeros. Store the codes as text.', cell))
    WHEN name = '9' AND NOT regexp_full_match(token, '[0-9V][0-9]{2}(\.?[0-9]{1,2})?|E(0[0-3]|[89][0-9])[0-9](\.?[0-9])?')
      THEN error(format('"{}" is not an ICD-9 code. Give each row''s system, or use comorbase score.', cell))
    WHEN name = '10' AND regexp_matches(token, '^D[A-Z][0-9]{2}')
      THEN error(format('"{}" has the Danish prefix. Give system := ''icd10-dk''.', cell))
    WHEN name <> '9' AND NOT regexp_full_match(token, 'D?([A-Z][0-9][0-9AB]|QA[0-9])(\.?[0-9A-NP-Z]{1,5})?')
      AND NOT (name = '10dk' AND regexp_full_match(token, 'D?[A-Z][0-9]{2}\.?[0-9][A-Z]?O[0-9A-Z]?'))
      THEN error(format('"{}" is not an ICD-10 code. Give each row''s system, or use comorbase score.', cell))
    WHEN name = '10' AND (confirmed > 0.1 OR regexp_full_match(token, '[A-Z][0-9]{2}(\.?[0-9]{1,2})?[LRB]?V[LRB]?'))
      THEN error('The codes end in German marks of certainty. Use comorbase score --certainty.')
    ELSE replace(regexp_replace(token, '^D([A-Z])', '\1'), '.', '')
  END AS code
FROM _tokens
