-- work.phenotype_records: view, version 2, compiled from models/phenotypes/cohort.py
-- The cohort's diagnoses in the feature and target periods, as items.
-- Reads: phenotypes.cohort, settings.phenotype_periods, store.diagnoses, work.phenotype_categories, work.phenotype_feature_stays
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   date [DATE] Day of the diagnosis: its own date, or else the last day of its stay.
--   item_key [INT] The item's number in this build, rising with its name. Not stable.
--   in_features [BOOLEAN] Whether it was recorded in the person's feature period.

WITH diagnoses_with_counts AS (
  SELECT
    diagnoses.person_key,
    diagnoses.date,
    CAST(phenotype_categories.category_key * 2 + CAST(phenotype_periods.has_roles
    AND COALESCE(diagnoses.role, 'secondary') <> 'primary' AS INT) AS INT) AS item_key,
    COALESCE(
      diagnoses.date < cohort.target_start,
      phenotype_feature_stays.stay_key IS NOT NULL
      OR phenotype_periods.periods = 'none'
    ) AS in_features,
    CASE
      WHEN phenotype_periods.periods = 'calendar' THEN diagnoses.date >= cohort.feature_start AND diagnoses.date < cohort.target_end
      WHEN phenotype_periods.periods = 'first_stay' THEN diagnoses.date < cohort.target_end
      WHEN phenotype_periods.periods = 'order' THEN diagnoses.stay_key IS NOT NULL
      ELSE TRUE
    END AS counts
  FROM store.diagnoses
  INNER JOIN phenotypes.cohort ON diagnoses.person_key = cohort.person_key
  INNER JOIN work.phenotype_categories ON diagnoses.code_key = phenotype_categories.code_key
  CROSS JOIN settings.phenotype_periods
  LEFT OUTER JOIN work.phenotype_feature_stays ON diagnoses.stay_key = phenotype_feature_stays.stay_key
),
diagnoses_filtered AS (
  SELECT *
  FROM diagnoses_with_counts
  WHERE counts
)
SELECT diagnoses_filtered.* EXCLUDE (counts)
FROM diagnoses_filtered
