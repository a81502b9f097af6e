-- work.phenotype_entrants: portable table, version 1, compiled from models/phenotypes/cohort.py
-- The persons with no stay in the washout and one in the feature period.
-- Reads: settings.phenotype_periods, work.phenotype_first_stays, work.phenotype_rules
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   person_id [TEXT] The person's id, exactly as given.
--   feature_start [DATE] First day of the person's feature period; null where periods go by the order of stays.
--   target_start [DATE] First day of the target period; the feature period ends here.
--   target_end [DATE] The day after the target period's last day.
--   first_target_stay [DATE] Last day of the person's first stay in the target period.
--   in_cohort [BOOLEAN] Whether the person also has a stay in the target period.
--   fold [INT] The person's fold in the cross-validation, from 0.

WITH phenotype_rules_filtered AS (
  SELECT *
  FROM work.phenotype_rules
  WHERE rules_met >= 2
),
phenotype_rules_with_draw AS (
  SELECT
    phenotype_rules_filtered.person_key,
    phenotype_rules_filtered.person_id,
    COALESCE(phenotype_first_stays.feature_start, phenotype_periods.feature_start) AS feature_start,
    COALESCE(phenotype_first_stays.target_start, phenotype_periods.target_start) AS target_start,
    COALESCE(phenotype_first_stays.target_end, phenotype_periods.target_end) AS target_end,
    phenotype_rules_filtered.first_target_stay,
    phenotype_rules_filtered.rules_met = 3 AS in_cohort,
    phenotype_periods.folds,
    MD5(CAST(phenotype_periods.seed AS TEXT) || ':phenotypes:' || phenotype_rules_filtered.person_id) AS draw
  FROM phenotype_rules_filtered
  CROSS JOIN settings.phenotype_periods
  LEFT OUTER JOIN work.phenotype_first_stays
    ON phenotype_rules_filtered.person_key = phenotype_first_stays.person_key
)
SELECT
  person_key,
  person_id,
  feature_start,
  target_start,
  target_end,
  first_target_stay,
  in_cohort,
  CAST((
    (
      STRPOS(
        '0123456789abcdef',
        SUBSTRING(draw, CASE WHEN 0 + 1 >= 1 THEN 0 + 1 ELSE 0 + 1 + LENGTH(draw) END, 1)
      ) - 1
    ) * 256 + (
      STRPOS(
        '0123456789abcdef',
        SUBSTRING(draw, CASE WHEN 1 + 1 >= 1 THEN 1 + 1 ELSE 1 + 1 + LENGTH(draw) END, 1)
      ) - 1
    ) * 16 + (
      STRPOS(
        '0123456789abcdef',
        SUBSTRING(draw, CASE WHEN 2 + 1 >= 1 THEN 2 + 1 ELSE 2 + 1 + LENGTH(draw) END, 1)
      ) - 1
    )
  ) % folds AS INT) AS fold
FROM phenotype_rules_with_draw
