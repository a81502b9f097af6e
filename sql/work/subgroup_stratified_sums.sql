-- work.subgroup_stratified_sums: table, version 1, compiled from models/subgroups/labs.py
-- What van Elteren's test needs.
-- Reads: subgroups.members, work.subgroup_lab_scores
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   test [TEXT] Name of the test, with its specimen where the source gives one.
--   unit [TEXT] Unit of the value; empty where none is given. Different units are never pooled.
--   score [DOUBLE] The sum of the cluster's scores.
--   variance [DOUBLE] Its variance if the clusters were dealt out at random within each sex and age group.
--   weight [DOUBLE] Pairs of a member and another person of the same sex and age group, each over its group's size + 1.
--   adjusted_for [TEXT] Those of age and sex that were held equal in the comparison, or nothing.

WITH clusters_in_strata AS (
  SELECT
    members.method,
    members.cluster,
    members.index_code,
    subgroup_lab_scores.test,
    subgroup_lab_scores.unit,
    subgroup_lab_scores.sex,
    subgroup_lab_scores.age_group,
    COUNT(*) AS own,
    SUM(subgroup_lab_scores.score) AS score,
    SUM(POWER(subgroup_lab_scores.score, 2)) AS squares
  FROM subgroups.members
  INNER JOIN work.subgroup_lab_scores
    ON members.index_code = subgroup_lab_scores.index_code
    AND members.person_key = subgroup_lab_scores.person_key
  GROUP BY 1, 2, 3, 4, 5, 6, 7
),
with_totals AS (
  SELECT
    method,
    cluster,
    index_code,
    test,
    unit,
    sex,
    age_group,
    own,
    score,
    squares,
    SUM(own) OVER (
      PARTITION BY method, index_code, test, unit, sex, age_group
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS everyone,
    SUM(squares) OVER (
      PARTITION BY method, index_code, test, unit, sex, age_group
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS all_squares
  FROM clusters_in_strata
)
SELECT
  index_code,
  method,
  cluster,
  test,
  unit,
  SUM(score) AS score,
  SUM(
    CAST(own * (everyone - own) AS DOUBLE) * all_squares / (everyone * GREATEST(everyone - 1, 1))
  ) AS variance,
  SUM(CAST(own * (everyone - own) AS DOUBLE) / (everyone + 1)) AS weight,
  CASE
    WHEN COUNT(age_group) > 0 AND COUNT(sex) > 0 THEN 'age, sex'
    WHEN COUNT(age_group) > 0 THEN 'age'
    WHEN COUNT(sex) > 0 THEN 'sex'
    ELSE 'nothing'
  END AS adjusted_for
FROM with_totals
GROUP BY 1, 2, 3, 4, 5
