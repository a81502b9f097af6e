-- work.phenotype_information: view, version 1, compiled from models/phenotypes/itemsets.py
-- How much the rest of a set tells about each of its items.
-- Reads: work.phenotype_splits
--   size [INT] Number of items.
--   rank_1 [INT] Rank of the set's rarest item.
--   rank_2 [INT] Rank of its second rarest item, or 0.
--   rank_3 [INT] Rank of its third rarest item, or 0.
--   rank_4 [INT] Rank of its fourth rarest item, or 0.
--   support [BIGINT] Persons of the cohort who have all of the items in the feature period.
--   bits [DOUBLE] The table's mutual information; 0 unless positively associated.

SELECT
  phenotype_splits.size,
  phenotype_splits.rank_1,
  phenotype_splits.rank_2,
  phenotype_splits.rank_3,
  phenotype_splits.rank_4,
  phenotype_splits.support,
  CASE
    WHEN (
      phenotype_splits.support * phenotype_splits.persons
    ) > (
      phenotype_splits.item_support * phenotype_splits.rest_support
    )
    THEN (
      CASE
        WHEN phenotype_splits.support > 0
        THEN phenotype_splits.support * LOG(
          2,
          (
            phenotype_splits.support * phenotype_splits.persons
          ) / (
            phenotype_splits.item_support * phenotype_splits.rest_support
          )
        )
        ELSE 0.0
      END + CASE
        WHEN (
          phenotype_splits.item_support - phenotype_splits.support
        ) > 0
        THEN (
          phenotype_splits.item_support - phenotype_splits.support
        ) * LOG(
          2,
          (
            (
              phenotype_splits.item_support - phenotype_splits.support
            ) * phenotype_splits.persons
          ) / (
            phenotype_splits.item_support * (
              phenotype_splits.persons - phenotype_splits.rest_support
            )
          )
        )
        ELSE 0.0
      END + CASE
        WHEN (
          phenotype_splits.rest_support - phenotype_splits.support
        ) > 0
        THEN (
          phenotype_splits.rest_support - phenotype_splits.support
        ) * LOG(
          2,
          (
            (
              phenotype_splits.rest_support - phenotype_splits.support
            ) * phenotype_splits.persons
          ) / (
            (
              phenotype_splits.persons - phenotype_splits.item_support
            ) * phenotype_splits.rest_support
          )
        )
        ELSE 0.0
      END + CASE
        WHEN (
          (
            (
              phenotype_splits.persons - phenotype_splits.item_support
            ) - phenotype_splits.rest_support
          ) + phenotype_splits.support
        ) > 0
        THEN (
          (
            (
              phenotype_splits.persons - phenotype_splits.item_support
            ) - phenotype_splits.rest_support
          ) + phenotype_splits.support
        ) * LOG(
          2,
          (
            (
              (
                (
                  phenotype_splits.persons - phenotype_splits.item_support
                ) - phenotype_splits.rest_support
              ) + phenotype_splits.support
            ) * phenotype_splits.persons
          ) / (
            (
              phenotype_splits.persons - phenotype_splits.item_support
            ) * (
              phenotype_splits.persons - phenotype_splits.rest_support
            )
          )
        )
        ELSE 0.0
      END
    ) / phenotype_splits.persons
    ELSE 0.0
  END AS bits
FROM work.phenotype_splits AS phenotype_splits
