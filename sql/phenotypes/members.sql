-- phenotypes.members: view, version 2, compiled from models/phenotypes/groups.py
-- Each person's phenotype, for each disease that has phenotypes.
-- Reads: work.comparison_holders, work.phenotype_entrants
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   person_id [TEXT] The person's id, exactly as given.
--   cluster [INT] The phenotype's number within its index code, which it keeps while it persists; -1 for none.
--   feature [TEXT] The person's strongest companion in that phenotype; from the network, their first feature that holds the disease.

SELECT
  comparison_holders.index_code,
  phenotype_entrants.person_id,
  comparison_holders.cluster,
  comparison_holders.feature
FROM work.comparison_holders
INNER JOIN work.phenotype_entrants ON comparison_holders.person_key = phenotype_entrants.person_key
