-- burden.multimorbidity: view, version 1, compiled from models/burden/measures.py
-- The number of chronic conditions, on the last day of each year, by sex and age.
-- Reads: work.burden_measures
--   year [INT] The calendar year. Null where dates are shifted.
--   sex [TEXT] F, M, unknown, or all.
--   age_band [TEXT] Age in completed years, such as 65-69; unknown, or all.
--   conditions [INT] How many of the chronic conditions have been recorded by then.
--   persons [BIGINT] Persons with exactly so many.
--   population [BIGINT] Persons covered on the year's last day; null where burden.basis gives a reason.
--   share [DOUBLE] persons over population.

SELECT
  year,
  sex,
  age_band,
  TRY_CAST(disease AS INT) AS conditions,
  numerator AS persons,
  NULLIF(denominator, 0) AS population,
  numerator / NULLIF(denominator, 0) AS share
FROM work.burden_measures
WHERE measure = 'multimorbidity' AND disease <> '2+' AND numerator > 0
