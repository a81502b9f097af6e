-- work.subgroup_sizes: table, version 1, compiled from models/subgroups/clusters.py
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
  t4.index_code,
  t4.method,
  t4.cluster,
  COUNT(*) AS persons,
  AVG(t4.codes) AS codes_per_person,
  AVG(t4.age) AS mean_age,
  COUNT(t4.sex) FILTER(WHERE
    t4.sex = 'F') AS women
FROM (
  SELECT
    subgroup_persons.index_code,
    subgroup_persons.method,
    subgroup_persons.cluster,
    subgroup_persons.person_key,
    subgroup_persons.person_id,
    subgroup_persons.index_date,
    subgroup_persons.window_end,
    subgroup_persons.sex,
    subgroup_persons.age,
    subgroup_persons.age_band,
    subgroup_code_counts.age_band AS age_band_right,
    subgroup_code_counts.codes
  FROM work.subgroup_persons AS subgroup_persons
  INNER JOIN work.subgroup_code_counts AS subgroup_code_counts
    ON subgroup_persons.index_code = subgroup_code_counts.index_code AND subgroup_persons.person_key = subgroup_code_counts.person_key
) AS t4
GROUP BY
  1,
  2,
  3
