-- work.comparison_block_totals: table, version 2, compiled from models/phenotypes/comparison_outcomes.py
-- The cases of each block in each arm.
-- Reads: work.comparison_events, work.comparison_follow_up
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   block_key [INT] The block's number, from 0 by name.
--   prevalent [BIGINT] Persons with the block in the feature period.
--   had [BIGINT] Persons with the block before the target period.
--   incident [BIGINT] Persons who first have it in the target period.
--   observed_had [BIGINT] Observed persons with the block before the target period.
--   later [BIGINT] Persons who first have it while they are followed.
--   days_lost [BIGINT] Observed days on which a person already had the block.

SELECT
  comparison_follow_up.index_code,
  comparison_follow_up.arm,
  comparison_events.block_key,
  COUNT(comparison_events.prevalence) AS prevalent,
  COUNT(comparison_events.incidence) FILTER(WHERE comparison_events.incidence < 0) AS had,
  COUNT(comparison_events.incidence) FILTER(WHERE comparison_events.incidence = 0) AS incident,
  COUNT(comparison_events.later_incidence) FILTER(WHERE
    comparison_follow_up.observed_days >= 0 AND comparison_events.later_incidence < 0) AS observed_had,
  COUNT(comparison_events.later_incidence) FILTER(WHERE comparison_events.later_incidence >= 0) AS later,
  SUM(
    comparison_follow_up.observed_days - GREATEST(comparison_events.later_incidence, 0)
  ) FILTER(WHERE
    comparison_follow_up.observed_days >= 0
    AND comparison_events.later_incidence IS NOT NULL) AS days_lost
FROM work.comparison_follow_up
INNER JOIN work.comparison_events ON comparison_follow_up.person_key = comparison_events.person_key
GROUP BY 1, 2, 3
