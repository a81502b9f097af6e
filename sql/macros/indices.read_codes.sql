-- The codes in each distinct value of a table that has the columns declared (a system's name) and cell (text).
-- A value that belongs to another system, or has lost its zeros, is an error.
CREATE OR REPLACE MACRO indices.read_codes(cells) AS TABLE
WITH _named AS (
  SELECT DISTINCT t.declared, t.cell, regexp_replace(lower(t.declared), '^icd|cm$|\.0$|[ _-]', '', 'g') AS name
  FROM query_table(cells) AS t
  WHERE t.cell IS NOT NULL
),
_tokens AS (
  SELECT declared, cell, name, unnest(regexp_extract_all(
    regexp_replace(upper(cell), '([A-Z][0-9.]{2,})\++[0-9]{1,2}\b', '\1', 'g'), '[A-Z]{0,2}[0-9][0-9A-Z.]*'
  )) AS token
  FROM _named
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
    WHEN name = '9' AND regexp_matches(token, '^[0-9]{1,2}(\.|$)')
      THEN error(format('The ICD-9 code "{}" has lost its leading zeros. Store the codes as text.', cell))
    WHEN name = '9' AND regexp_matches(token, '^([A-DF-UW-Z]|E[1-7]|E..\.)')
      THEN error(format('"{}" is not an ICD-9 code. Give system := ''icd10'', or a column of systems.', cell))
    WHEN name <> '9' AND regexp_matches(token, '^[0-9]')
      THEN error(format('"{}" is not an ICD-10 code. Give system := ''icd9'', or a column of systems.', cell))
    WHEN name = '10' AND regexp_matches(token, '^D[A-Z][0-9]{2}')
      THEN error(format('"{}" has the Danish prefix. Give system := ''icd10-dk''.', cell))
    ELSE replace(regexp_replace(token, '^D([A-Z])', '\1'), '.', '')
  END AS code
FROM _tokens
