-- work.export_subgroups_contingency: view, version 1, compiled from models/subgroups/exports.py
-- The tables of supported clusters, with their margins.
-- Reads: subgroups.contingency, subgroups.structure
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   kind [TEXT] diagnosis, sex or age. Diagnoses made the clusters, so their differences are descriptive.
--   variable [TEXT] A feature such as I50, or sex F, or an age band such as age 60-69.
--   title [TEXT] What the variable means.
--   cluster_with [BIGINT] Persons in the cluster who have it.
--   cluster_without [BIGINT] Persons in the cluster who lack it. Unknown age or sex counts in no cell.
--   rest_with [BIGINT] Other persons of the index disease, outliers included, who have it.
--   rest_without [BIGINT] Other persons who lack it.
--   prevalence [DOUBLE] Share of the cluster that has it.
--   rest_prevalence [DOUBLE] Share of the rest that has it.
--   log10_odds_ratio [DOUBLE] Log10 of the odds ratio. An empty cell counts as 0.5.
--   lower [DOUBLE] Lower 95% limit of log10_odds_ratio.
--   upper [DOUBLE] Upper 95% limit of log10_odds_ratio.
--   p_value [DOUBLE] Two-sided Wald test of the odds ratio.
--   q_value [DOUBLE] Benjamini-Hochberg q-value over every row of this method, across all index diseases.
--   significant [BOOLEAN] Whether q_value is under the study's fdr.
--   holders [BIGINT] Persons of the disease who have it.
--   size [BIGINT] Persons in the cluster.

WITH structure_filtered AS (
  SELECT *
  FROM subgroups.structure
  WHERE supported
)
SELECT
  contingency.index_code,
  contingency.method,
  contingency.cluster,
  contingency.kind,
  contingency.variable,
  contingency.title,
  contingency.cluster_with,
  contingency.cluster_without,
  contingency.rest_with,
  contingency.rest_without,
  contingency.prevalence,
  contingency.rest_prevalence,
  contingency.log10_odds_ratio,
  contingency.lower,
  contingency.upper,
  contingency.p_value,
  contingency.q_value,
  contingency.significant,
  contingency.cluster_with + contingency.rest_with AS holders,
  contingency.cluster_with + contingency.cluster_without AS size
FROM subgroups.contingency
SEMI JOIN structure_filtered ON contingency.index_code = structure_filtered.index_code
