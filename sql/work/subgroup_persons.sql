-- work.subgroup_persons: view, version 2, compiled from models/subgroups/clusters.py
-- The members of the clusters, with their index date, age and sex.
-- Reads: subgroups.cohort, subgroups.members
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   person_key [INT] The person's number in store.persons.
--   person_id [TEXT] The person's id, exactly as given.
--   index_date [DATE] Day of the person's first-ever index code or cohort entry; null where the source has no dates.
--   window_end [DATE] The day after the diagnosis window, which is also the landmark; null with no dates.
--   sex [TEXT] F, M, or null where unknown.
--   age [BIGINT] Age in completed years at the index date.
--   age_band [TEXT] Age band at the index date, such as 60-69.

WITH members_rows AS (
  SELECT members.* EXCLUDE (person_id)
  FROM subgroups.members
)
SELECT
  members_rows.index_code,
  members_rows.method,
  members_rows.cluster,
  members_rows.person_key,
  cohort.person_id,
  cohort.index_date,
  cohort.window_end,
  cohort.sex,
  cohort.age,
  cohort.age_band
FROM members_rows
INNER JOIN subgroups.cohort
  ON members_rows.index_code = cohort.index_code
  AND members_rows.person_key = cohort.person_key
