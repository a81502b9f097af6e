-- The conditions of each code in a table that has the columns system and code (upper case, no dot).
CREATE OR REPLACE MACRO indices.code_conditions(codes) AS TABLE
SELECT c.system, c.code, r.index_name, r.condition
FROM (SELECT DISTINCT t.system, t.code FROM query_table(codes) AS t) AS c
JOIN indices.code_ranges AS r
  ON c.system = r.system
  AND c.code >= r.low
  AND c.code < r.high || '~'
  -- E11 reaches beyond a range that ends at E11.2.
  AND (c.code = r.high OR NOT starts_with(r.high, c.code))
GROUP BY ALL
HAVING NOT bool_or(r.is_exception)
