-- work.subgroup_sizes: table, version 2, compiled from models/subgroups/clusters.py
-- Each cluster's size and make-up.
-- Reads: work.subgroup_code_counts, work.subgroup_persons
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   persons [BIGINT] Persons in the cluster.
--   codes_per_person [DOUBLE] Mean number of distinct diagnoses in the window, with the index disease.
--   mean_age [DOUBLE] Mean age at the index date.
--   women [BIGINT] Women in the cluster.

SELECT
  subgroup_persons.index_code,
  subgroup_persons.method,
  subgroup_persons.cluster,
  COUNT(*) AS persons,
  AVG(subgroup_code_counts.codes) AS codes_per_person,
  AVG(subgroup_persons.age) AS mean_age,
  COUNT(subgroup_persons.sex) FILTER(WHERE subgroup_persons.sex = 'F') AS women
FROM work.subgroup_persons
INNER JOIN work.subgroup_code_counts
  ON subgroup_persons.index_code = subgroup_code_counts.index_code
  AND subgroup_persons.person_key = subgroup_code_counts.person_key
GROUP BY 1, 2, 3
