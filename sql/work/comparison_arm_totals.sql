-- work.comparison_arm_totals: table, version 2, compiled from models/phenotypes/comparison_outcomes.py
-- The persons and days at risk in each arm.
-- Reads: work.comparison_follow_up
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   persons [BIGINT] Matched persons of the arm.
--   observed [BIGINT] Those whose diagnoses are followed from the start of the target period.
--   observed_days [BIGINT] The days for which they are.
--   followed [BIGINT] Those who are followed for death from then.
--   followed_days [BIGINT] The days for which they are.
--   deaths [BIGINT] Those who died in that time.

SELECT
  index_code,
  arm,
  COUNT(*) AS persons,
  COUNT(*) FILTER(WHERE observed_days >= 0) AS observed,
  SUM(observed_days) FILTER(WHERE observed_days >= 0) AS observed_days,
  COUNT(*) FILTER(WHERE followed_days >= 0) AS followed,
  SUM(followed_days) FILTER(WHERE followed_days >= 0) AS followed_days,
  COUNT(*) FILTER(WHERE followed_days >= 0 AND died) AS deaths
FROM work.comparison_follow_up
GROUP BY 1, 2
