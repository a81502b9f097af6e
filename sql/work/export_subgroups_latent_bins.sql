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

WITH structure_filtered AS (
  SELECT *
  FROM subgroups.structure
  WHERE supported
),
latent_by_index_code AS (
  SELECT
    latent.index_code,
    POWER(
      2.0,
      CAST(FLOOR(
        LOG(
          2,
          GREATEST(STDDEV_SAMP(latent.x), STDDEV_SAMP(latent.y), 1e-06) * GREATEST(SQRT(COALESCE(CAST(GETVARIABLE('min_count') AS BIGINT), 8) / COUNT(*)) * 8, 0.15)
        )
      ) AS BIGINT)
    ) AS width
  FROM subgroups.latent
  SEMI JOIN structure_filtered ON latent.index_code = structure_filtered.index_code
  GROUP BY 1
),
members_rows AS (
  SELECT members.* EXCLUDE (person_id)
  FROM subgroups.members
),
latent_joined AS (
  SELECT
    latent.index_code,
    latent.person_key,
    latent.person_id,
    latent.x,
    latent.y,
    latent_by_index_code.width,
    members_rows.method,
    members_rows.cluster
  FROM subgroups.latent
  INNER JOIN latent_by_index_code ON latent.index_code = latent_by_index_code.index_code
  INNER JOIN members_rows
    ON latent.index_code = members_rows.index_code
    AND latent.person_key = members_rows.person_key
)
SELECT
  index_code,
  method,
  cluster,
  width,
  (CAST(FLOOR(x / width) AS BIGINT) + 0.5) * width AS x,
  (CAST(FLOOR(y / width) AS BIGINT) + 0.5) * width AS y,
  COUNT(*) AS persons
FROM latent_joined
GROUP BY 1, 2, 3, 4, 5, 6
