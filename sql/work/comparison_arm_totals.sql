-- work.comparison_arm_totals: table, version 1, compiled from models/phenotypes/comparison_outcomes.py
-- The persons and days at risk in each arm.
-- Reads: work.comparison_follow_up
--   index_code [TEXT] The disease whose phenotypes are compared: a category, a range or the name of a code list.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   persons [BIGINT] Matched persons of the arm.
--   observed [BIGINT] Those whose diagnoses are known after their first stay of the target period.
--   observed_days [BIGINT] The days for which they are.
--   followed [BIGINT] Those who are followed for death from that stay.
--   followed_days [BIGINT] The days for which they are.
--   deaths [BIGINT] Those who died in that time.

SELECT
  comparison_follow_up.index_code,
  comparison_follow_up.arm,
  COUNT(*) AS persons,
  COUNT(*) FILTER(WHERE
    comparison_follow_up.observed_days > 0) AS observed,
  SUM(comparison_follow_up.observed_days) FILTER(WHERE
    comparison_follow_up.observed_days > 0) AS observed_days,
  COUNT(*) FILTER(WHERE
    comparison_follow_up.followed_days >= 0) AS followed,
  SUM(comparison_follow_up.followed_days) FILTER(WHERE
    comparison_follow_up.followed_days >= 0) AS followed_days,
  COUNT(*) FILTER(WHERE
    (
      comparison_follow_up.followed_days >= 0
    ) AND comparison_follow_up.died) AS deaths
FROM work.comparison_follow_up AS comparison_follow_up
GROUP BY
  1,
  2
