-- work.phenotype_recovery: table, version 1, compiled from models/phenotypes/network.py
-- How well each repeat of the clustering recovers each cluster.
--   kind [VARCHAR] seed (the same network clustered again) or resample (rebuilt from a bootstrap sample of persons).
--   run [INTEGER] The repeat's number within its kind, from 1.
--   cluster [INTEGER] The cluster's number, which it keeps while it persists across refreshes; -1 for a feature with no edge.
--   jaccard [DOUBLE] Jaccard index of the cluster's features with those of the repeat's closest cluster.

-- A Python step fills this table.
