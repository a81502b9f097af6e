-- work.phenotype_names: view, version 1, compiled from models/phenotypes/groups.py
-- Each phenotype, named by what its own members have.
-- Reads: phenotypes.traits
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   cluster [INT] The phenotype's number within its index code, which it keeps while it persists; -1 for none.
--   label [TEXT] Up to three categories that set the members apart. After the first, a fifth of them have each.
--   name [TEXT] The titles of those categories.
--   fewest [BIGINT] The fewest members with one of them.

SELECT
  index_code,
  cluster,
  LISTAGG(category, ', ' ORDER BY rank ASC) AS label,
  LISTAGG(COALESCE(title, category), '; ' ORDER BY rank ASC) AS name,
  MIN(persons) AS fewest
FROM phenotypes.traits
WHERE rank <= 3 AND share > other_share AND (rank = 1 OR share >= 0.2)
GROUP BY 1, 2
