-- work.burden_all_years: view, version 1, compiled from models/burden/measures.py
-- Incidence, added up over the years.
-- Reads: work.burden_measures
--   disease [TEXT] A category, or an entry of `diseases`. For multimorbidity, a number of conditions, or 2+.
--   sex [TEXT] F, M, unknown, or all.
--   age_band [TEXT] Age in completed years, such as 65-69; unknown, or all.
--   numerator [BIGINT] The cases.
--   denominator [BIGINT] Days at risk for incidence, and otherwise persons; null where it is not known.

SELECT
  disease,
  sex,
  age_band,
  SUM(numerator) AS numerator,
  CASE WHEN COUNT(denominator) = COUNT(*) THEN SUM(denominator) END AS denominator
FROM work.burden_measures
WHERE measure = 'incidence'
GROUP BY 1, 2, 3
