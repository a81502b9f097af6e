-- work.export_subgroups_hazards: view, version 1, compiled from models/subgroups/exports.py
-- The hazard ratios of supported clusters, with the deaths that they are measured against.
-- Reads: subgroups.hazards, subgroups.structure
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   origin [TEXT] landmark: from the end of the diagnosis window, among those still followed. index: from the index date, as published. It rewards living long enough to be diagnosed, so is given only with follow_from_index.
--   persons [BIGINT] Persons of the cluster who are followed from the origin.
--   deaths [BIGINT] Deaths among them.
--   reference [INT] The cluster compared with: the largest that has a death.
--   hazard_ratio [DOUBLE] 1 for the reference, 0 with no death, and null where status says that no one ratio holds.
--   lower [DOUBLE] Lower 95% limit of the ratio.
--   upper [DOUBLE] Upper 95% limit of the ratio.
--   p_value [DOUBLE] Two-sided Wald test of the ratio.
--   adjusted_for [TEXT] Those of age and sex that the data have.
--   proportional_p [DOUBLE] Score test of a ratio that changes with time. Under 0.01, see subgroups.period_hazards.
--   status [TEXT] estimated, reference, no deaths, not proportional, no reference, or why the model has no solution.
--   reference_deaths [BIGINT] Deaths in the reference cluster.

WITH structure_filtered AS (
  SELECT *
  FROM subgroups.structure
  WHERE supported
)
SELECT
  hazards.index_code,
  hazards.method,
  hazards.cluster,
  hazards.origin,
  hazards.persons,
  hazards.deaths,
  hazards.reference,
  hazards.hazard_ratio,
  hazards.lower,
  hazards.upper,
  hazards.p_value,
  hazards.adjusted_for,
  hazards.proportional_p,
  hazards.status,
  MAX(CASE WHEN hazards.cluster = hazards.reference THEN hazards.deaths ELSE 0 END) OVER (
    PARTITION BY hazards.index_code, hazards.method, hazards.origin
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) AS reference_deaths
FROM subgroups.hazards
SEMI JOIN structure_filtered ON hazards.index_code = structure_filtered.index_code
