-- subgroups.class_search: table, version 1, compiled from models/subgroups/clusters.py
-- The fit of each number of latent classes that was tried.
--   index_code [VARCHAR] The index disease: a code, or the name of a code list or cohort.
--   classes [INTEGER] Number of latent classes.
--   log_likelihood [DOUBLE] Log-likelihood of the best start.
--   bic [DOUBLE] Bayesian information criterion; lower is better.
--   selected [BOOLEAN] Whether this number has the best BIC.

-- A Python step fills this table.
