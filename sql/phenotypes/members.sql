-- phenotypes.members: view, version 2, compiled from models/phenotypes/comparison_groups.py
-- Each person's phenotype of each index code: the cluster of their first feature that holds the code.
-- Reads: phenotypes.clusters, phenotypes.cohort, work.comparison_holders
--   index_code [TEXT] The disease whose phenotypes are compared: a category, a range or the name of a code list.
--   person_id [TEXT] The person's id, exactly as given.
--   cluster [INT] The cluster's number, which it keeps while it persists across refreshes; -1 for a feature with no edge.
--   feature [TEXT] A set of items, sorted and joined by spaces.

SELECT comparison_holders.index_code, cohort.person_id, clusters.cluster, clusters.feature
FROM work.comparison_holders
INNER JOIN phenotypes.clusters ON comparison_holders.feature_key = clusters.feature_key
INNER JOIN phenotypes.cohort ON comparison_holders.person_key = cohort.person_key
