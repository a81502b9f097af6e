-- work.export_subgroups_demographics: view, version 1, compiled from models/subgroups/exports.py
-- Each disease's table of age and sex, with its margins.
-- Reads: subgroups.demographics, subgroups.diseases
--   index_code [TEXT] The index disease: a code, or the name of a code list or cohort.
--   age_band [TEXT] Age band at the index date, such as 60-69.
--   sex [TEXT] F, M, or null where unknown.
--   persons [BIGINT] Persons who pass every rule of subgroups.attrition.
--   size [BIGINT] Persons in the cluster or disease. One too small to show is not listed: empty cells would describe it.
--   of_sex [BIGINT] Its persons of this sex.
--   of_age [BIGINT] Its persons of this age band.

SELECT
  demographics.index_code,
  demographics.age_band,
  demographics.sex,
  demographics.persons,
  diseases.persons AS size,
  SUM(demographics.persons) OVER (
    PARTITION BY demographics.index_code, demographics.sex
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) AS of_sex,
  SUM(demographics.persons) OVER (
    PARTITION BY demographics.index_code, demographics.age_band
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) AS of_age
FROM subgroups.demographics
INNER JOIN subgroups.diseases ON demographics.index_code = diseases.index_code
