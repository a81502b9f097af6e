-- work.export_subgroups_labs: view, version 1, compiled from models/subgroups/exports.py
-- The lab values of supported clusters, with their spread.
-- Reads: subgroups.labs, subgroups.structure
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   test [TEXT] Name of the test, with its specimen where the source gives one.
--   unit [TEXT] Unit of the values. Each unit of a test is compared on its own.
--   cluster_persons [BIGINT] Persons in the cluster who have a value.
--   rest_persons [BIGINT] Other persons of the index disease, outliers included, who have a value.
--   lower_quartile [DOUBLE] First quartile in the cluster.
--   median [DOUBLE] Median in the cluster.
--   upper_quartile [DOUBLE] Third quartile in the cluster.
--   overall_median [DOUBLE] Median of all persons of the index disease.
--   u_statistic [DOUBLE] Mann-Whitney U: pairs in which the cluster's value is the larger, with ties as half.
--   effect_size [DOUBLE] Chance that a member's value exceeds another's of the same sex and age; 0.5 is no difference.
--   p_value [DOUBLE] Two-sided Mann-Whitney test within sex and age group (van Elteren's).
--   q_value [DOUBLE] Benjamini-Hochberg q-value over every row of this method, across all index diseases.
--   significant [BOOLEAN] Whether q_value is under the study's fdr.
--   adjusted_for [TEXT] Those of age and sex that were held equal in the comparison, or nothing.
--   crude_effect_size [DOUBLE] The effect size with no regard to age and sex, as published.
--   crude_p_value [DOUBLE] The plain Mann-Whitney test, corrected for ties and continuity.
--   spread [DOUBLE] The standard deviation of a normal distribution with these quartiles.

WITH structure_filtered AS (
  SELECT *
  FROM subgroups.structure
  WHERE supported
)
SELECT
  labs.index_code,
  labs.method,
  labs.cluster,
  labs.test,
  labs.unit,
  labs.cluster_persons,
  labs.rest_persons,
  labs.lower_quartile,
  labs.median,
  labs.upper_quartile,
  labs.overall_median,
  labs.u_statistic,
  labs.effect_size,
  labs.p_value,
  labs.q_value,
  labs.significant,
  labs.adjusted_for,
  labs.crude_effect_size,
  labs.crude_p_value,
  (labs.upper_quartile - labs.lower_quartile) / 1.35 AS spread
FROM subgroups.labs
SEMI JOIN structure_filtered ON labs.index_code = structure_filtered.index_code
