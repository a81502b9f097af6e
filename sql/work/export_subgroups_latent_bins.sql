-- work.export_subgroups_latent_bins: view, version 1, compiled from models/subgroups/exports.py
-- The persons of each cluster in square cells of the latent map, whose centres are x and y.
-- Reads: subgroups.latent, subgroups.members, subgroups.structure
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   method [TEXT] vae (autoencoder with HDBSCAN, as published) or lca (latent class analysis).
--   cluster [INT] The cluster's number, which it keeps from one refresh to the next; -1 for outliers.
--   width [DOUBLE] The side of a square cell of the latent map, wider where persons are few.
--   x [DOUBLE] Mean of the first latent dimension.
--   y [DOUBLE] Mean of the second latent dimension.
--   persons [BIGINT] The cluster's persons in the cell.

SELECT
  t11.index_code,
  t11.method,
  t11.cluster,
  t11.width,
  (
    CAST(FLOOR(t11.x / t11.width) AS BIGINT) + 0.5
  ) * t11.width AS x,
  (
    CAST(FLOOR(t11.y / t11.width) AS BIGINT) + 0.5
  ) * t11.width AS y,
  COUNT(*) AS persons
FROM (
  SELECT
    latent.index_code,
    latent.person_key,
    latent.person_id,
    latent.x,
    latent.y,
    t10.width,
    t5.method,
    t5.cluster
  FROM subgroups.latent AS latent
  INNER JOIN (
    SELECT
      t8.index_code,
      POWER(
        2.0,
        CAST(FLOOR(
          LOG(
            2,
            GREATEST(STDDEV_SAMP(t8.x), STDDEV_SAMP(t8.y), 1e-06) * GREATEST(SQRT(COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8) / COUNT(*)) * 8, 0.15)
          )
        ) AS BIGINT)
      ) AS width
    FROM (
      SELECT
        latent.index_code,
        latent.person_key,
        latent.person_id,
        latent.x,
        latent.y
      FROM subgroups.latent AS latent
      SEMI JOIN (
        SELECT
          *
        FROM subgroups.structure AS structure
        WHERE
          structure.supported
      ) AS t7
        ON latent.index_code = t7.index_code
    ) AS t8
    GROUP BY
      1
  ) AS t10
    ON latent.index_code = t10.index_code
  INNER JOIN (
    SELECT
      members.*
      EXCLUDE (person_id)
    FROM subgroups.members AS members
  ) AS t5
    ON latent.index_code = t5.index_code AND latent.person_key = t5.person_key
) AS t11
GROUP BY
  1,
  2,
  3,
  4,
  5,
  6
