-- work.export_subgroups_survival: view, version 1, compiled from models/subgroups/exports.py
-- The rows of the index diseases whose structure is supported.
-- Reads: subgroups.structure, subgroups.survival
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   origin [TEXT] landmark: from the end of the diagnosis window, among those still followed. index: from the index date, as published. It rewards living long enough to be diagnosed, so is given only with follow_from_index.
--   days [INT] Days from the origin.
--   at_risk [BIGINT] Persons alive and followed at the start of this day.
--   events [BIGINT] Deaths on this day.
--   censored [BIGINT] Persons whose follow-up ends alive on this day.
--   survival [DOUBLE] Share alive at the end of this day.
--   lower [DOUBLE] Lower 95% limit of survival.
--   upper [DOUBLE] Upper 95% limit of survival.

WITH structure_filtered AS (
  SELECT *
  FROM subgroups.structure
  WHERE supported
)
SELECT
  survival.index_code,
  survival.method,
  survival.cluster,
  survival.origin,
  survival.days,
  survival.at_risk,
  survival.events,
  survival.censored,
  survival.survival,
  survival.lower,
  survival.upper
FROM subgroups.survival
SEMI JOIN structure_filtered ON survival.index_code = structure_filtered.index_code
