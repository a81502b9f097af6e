-- work.export_subgroups_period_hazards: view, version 1, compiled from models/subgroups/exports.py
-- The rows of the index diseases whose structure is supported.
-- Reads: subgroups.period_hazards, subgroups.structure
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   origin [TEXT] landmark: from the end of the diagnosis window, among those still followed. index: from the index date, as published. It rewards living long enough to be diagnosed, so is given only with follow_from_index.
--   first_day [INT] First day of the period, counted from the origin.
--   last_day [INT] Last day of the period; null for the one that runs to the end of follow-up.
--   deaths [BIGINT] Deaths in the cluster in the period.
--   reference [INT] The cluster compared with: the largest that has a death.
--   reference_deaths [BIGINT] Deaths in the reference cluster in the period.
--   hazard_ratio [DOUBLE] The ratio in the period, adjusted as in subgroups.hazards.
--   lower [DOUBLE] Lower 95% limit of the ratio.
--   upper [DOUBLE] Upper 95% limit of the ratio.
--   p_value [DOUBLE] Two-sided Wald test of the ratio.
--   status [TEXT] estimated, or why the model has no solution.

WITH structure_filtered AS (
  SELECT *
  FROM subgroups.structure
  WHERE supported
)
SELECT
  period_hazards.index_code,
  period_hazards.method,
  period_hazards.cluster,
  period_hazards.origin,
  period_hazards.first_day,
  period_hazards.last_day,
  period_hazards.deaths,
  period_hazards.reference,
  period_hazards.reference_deaths,
  period_hazards.hazard_ratio,
  period_hazards.lower,
  period_hazards.upper,
  period_hazards.p_value,
  period_hazards.status
FROM subgroups.period_hazards
SEMI JOIN structure_filtered ON period_hazards.index_code = structure_filtered.index_code
