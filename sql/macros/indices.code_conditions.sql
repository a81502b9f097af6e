-- The conditions of each code in a table that has the columns system and code (upper case, no dot).
CREATE OR REPLACE MACRO indices.code_conditions(codes, as_published := false) AS TABLE
SELECT c.system, c.code, r.index_name, r.condition
FROM (SELECT DISTINCT t.system, t.code FROM query_table(codes) AS t) AS c
JOIN (
  SELECT *, unnest(range(ascii(low), ascii(high) + 1)) AS initial
  FROM indices.code_ranges
  WHERE is_published OR NOT as_published
) AS r
  ON c.system = r.system
  AND ascii(c.code) = r.initial
  AND c.code >= r.low
  AND c.code <= CASE WHEN r.is_exact THEN r.high ELSE r.high || '~' END
  -- E11 reaches beyond a range that ends at E11.2.
  AND (c.code = r.high OR NOT starts_with(r.high, c.code))
GROUP BY ALL
HAVING NOT bool_or(r.is_exception)
