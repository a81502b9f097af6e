-- work.phenotype_records: view, version 2, compiled from models/phenotypes/items.py
-- The diagnoses of the persons with a stay in the feature period, as items.
-- Reads: settings.phenotype_periods, store.diagnoses, work.phenotype_categories, work.phenotype_entrants, work.phenotype_feature_stays
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   date [DATE] Day of the diagnosis: its own date, or else the last day of its stay.
--   in_cohort [BOOLEAN] Whether the person also has a stay in the target period.
--   category_key [INT] The category's number, from 0 by name.
--   item_key [INT] The item's number in this build, rising with its name. Not stable.
--   before_target [BOOLEAN] Whether it was recorded at any time before their target period.
--   in_periods [BOOLEAN] Whether it was recorded in their feature or target period.
--   in_features [BOOLEAN] Whether it was recorded in the person's feature period.

WITH diagnoses_with_in_periods AS (
  SELECT
    diagnoses.person_key,
    diagnoses.date,
    phenotype_entrants.in_cohort,
    phenotype_categories.category_key,
    CAST(phenotype_categories.category_key * 2 + CAST(phenotype_periods.has_roles
    AND COALESCE(diagnoses.role, 'secondary') <> 'primary' AS INT) AS INT) AS item_key,
    COALESCE(
      diagnoses.date < phenotype_entrants.target_start,
      phenotype_feature_stays.stay_key IS NOT NULL
      OR phenotype_periods.periods = 'none'
    ) AS before_target,
    CASE
      WHEN phenotype_periods.periods = 'calendar' THEN diagnoses.date >= phenotype_entrants.feature_start
      AND diagnoses.date < phenotype_entrants.target_end
      WHEN phenotype_periods.periods = 'first_stay' THEN diagnoses.date < phenotype_entrants.target_end
      WHEN phenotype_periods.periods = 'order' THEN diagnoses.stay_key IS NOT NULL
      ELSE TRUE
    END AS in_periods
  FROM store.diagnoses
  INNER JOIN work.phenotype_entrants ON diagnoses.person_key = phenotype_entrants.person_key
  INNER JOIN work.phenotype_categories ON diagnoses.code_key = phenotype_categories.code_key
  CROSS JOIN settings.phenotype_periods
  LEFT OUTER JOIN work.phenotype_feature_stays ON diagnoses.stay_key = phenotype_feature_stays.stay_key
)
SELECT
  person_key,
  date,
  in_cohort,
  category_key,
  item_key,
  before_target,
  in_periods,
  before_target AND in_periods AS in_features
FROM diagnoses_with_in_periods
