-- burden.multimorbid: view, version 1, compiled from models/burden/measures.py
-- Who has two or more chronic conditions, on the last day of each year, by sex and age.
-- Reads: work.burden_measures
--   year [INT] The calendar year. Null where dates are shifted.
--   sex [TEXT] F, M, unknown, or all.
--   age_band [TEXT] Age in completed years, such as 65-69; unknown, or all.
--   cases [BIGINT] Persons among them with two or more chronic conditions.
--   persons [BIGINT] Persons covered on the year's last day; null where burden.basis gives a reason.
--   share [DOUBLE] cases over persons.
--   lower [DOUBLE] Its lower 95% limit (Wilson).
--   upper [DOUBLE] Its upper 95% limit.

WITH burden_measures_with_persons AS (
  SELECT year, sex, age_band, numerator AS cases, NULLIF(denominator, 0) AS persons
  FROM work.burden_measures
  WHERE measure = 'multimorbidity' AND disease = '2+'
)
SELECT
  year,
  sex,
  age_band,
  cases,
  persons,
  cases / persons AS share,
  cases / persons * cases / (
    persons + 3.8414588206941254
  ) / (
    (
      cases + 1.9207294103470627 + (
        POWER((cases * (1 - cases / persons) + 0.9603647051735313), 0.5)
      ) * 1.959963984540054
    ) / (persons + 3.8414588206941254)
  ) AS lower,
  (
    cases + 1.9207294103470627 + (
      POWER((cases * (1 - cases / persons) + 0.9603647051735313), 0.5)
    ) * 1.959963984540054
  ) / (persons + 3.8414588206941254) AS upper
FROM burden_measures_with_persons
