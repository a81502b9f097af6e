-- phenotypes.stability: table, version 1, compiled from models/phenotypes/network.py
-- How closely each repeat of the clustering agrees with the published clusters, over the features that have one.
--   kind [VARCHAR] seed (the same network clustered again) or resample (rebuilt from a bootstrap sample of persons).
--   run [INTEGER] The repeat's number within its kind, from 1.
--   clusters [INTEGER] Clusters that the repeat found.
--   adjusted_rand [DOUBLE] Adjusted Rand index: 1 for the same clusters, about 0 for unrelated ones.
--   normalized_mutual_information [DOUBLE] Normalised mutual information: 1 for the same clusters.

-- A Python step fills this table.
