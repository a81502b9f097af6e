-- work.comparison_block_totals: table, version 1, compiled from models/phenotypes/comparison_outcomes.py
-- The cases of each block in each arm.
-- Reads: work.comparison_events, work.comparison_follow_up
--   index_code [TEXT] The disease whose phenotypes are compared: a category, a range or the name of a code list.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   block_key [INT] The block's number, from 0 by name.
--   prevalent [BIGINT] Persons with the block in the feature period.
--   had [BIGINT] Persons with the block before the target period.
--   incident [BIGINT] Persons who first have it in the target period.
--   had_by_stay [BIGINT] Observed persons with the block by the end of their first stay of the target period.
--   later [BIGINT] Persons who first have it after that stay.
--   days_lost [BIGINT] Observed days on which a person already had the block.

SELECT
  t4.index_code,
  t4.arm,
  t4.block_key,
  COUNT(t4.prevalence) AS prevalent,
  COUNT(t4.incidence) FILTER(WHERE
    t4.incidence < 0) AS had,
  COUNT(t4.incidence) FILTER(WHERE
    t4.incidence = 0) AS incident,
  COUNT(t4.later_incidence) FILTER(WHERE
    (
      t4.observed_days > 0
    ) AND (
      t4.later_incidence < 0
    )) AS had_by_stay,
  COUNT(t4.later_incidence) FILTER(WHERE
    t4.later_incidence > 0) AS later,
  SUM(t4.observed_days - GREATEST(t4.later_incidence, 0)) FILTER(WHERE
    (
      t4.observed_days > 0
    ) AND (
      t4.later_incidence IS NOT NULL
    )) AS days_lost
FROM (
  SELECT
    comparison_follow_up.index_code,
    comparison_follow_up.arm,
    comparison_follow_up.place,
    comparison_follow_up.person_key,
    comparison_follow_up.observed_days,
    comparison_follow_up.followed_days,
    comparison_follow_up.died,
    comparison_events.block_key,
    comparison_events.prevalence,
    comparison_events.incidence,
    comparison_events.later_incidence
  FROM work.comparison_follow_up AS comparison_follow_up
  INNER JOIN work.comparison_events AS comparison_events
    ON comparison_follow_up.person_key = comparison_events.person_key
) AS t4
GROUP BY
  1,
  2,
  3
