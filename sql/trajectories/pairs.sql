-- trajectories.pairs: view, version 1, compiled from models/trajectories/pairs.py
-- Ordered pairs: how much more often one category is first recorded after another. That shows no cause.
-- Reads: codes.categories, work.trajectory_pairs
--   earlier [TEXT] The category that is recorded first.
--   earlier_title [TEXT] What earlier means.
--   later [TEXT] The category that follows, or death.
--   later_title [TEXT] What later means.
--   persons [BIGINT] Persons with a first record of later within the window after their first of earlier.
--   expected [DOUBLE] How many there would be at a ratio of 1.
--   rate_ratio [DOUBLE] Mantel-Haenszel ratio of the rate of later in that window to its rate in persons without earlier, of the same sex, age and period and with as many recent and older categories.
--   lower [DOUBLE] Its lower 95% limit (Greenland and Robins); null where the ratio is infinite.
--   upper [DOUBLE] Its upper 95% limit.
--   age_sex_ratio [DOUBLE] The same over sex, age and period alone, which leaves in how ill a person is otherwise.
--   age_sex_lower [DOUBLE] Its lower 95% limit.
--   age_sex_upper [DOUBLE] Its upper 95% limit.
--   p_value [DOUBLE] Two-sided test that rate_ratio lies beyond the margin around 1. One below 1 counts only if age_sex_ratio is below 1 too.
--   q_value [DOUBLE] Benjamini-Hochberg over all ordered pairs; those that are not listed count as p = 1.
--   reverse_ratio [DOUBLE] The rate ratio of the reverse order; null for death.
--   order_q_value [DOUBLE] The q-value of the test that the ratio is above reverse_ratio by the margin; null unless the two orders together show an association.
--   directed [BOOLEAN] Whether the ratio is above 1, both q-values are below 0.05, and the two are not one disease under two codes. Death needs only q_value.

WITH titles AS (
  SELECT category, MIN(title) AS title
  FROM codes.categories
  GROUP BY 1
)
SELECT
  trajectory_pairs.earlier,
  titles.title AS earlier_title,
  trajectory_pairs.later,
  titles_2.title AS later_title,
  trajectory_pairs.persons,
  trajectory_pairs.expected,
  trajectory_pairs.rate_ratio,
  trajectory_pairs.lower,
  trajectory_pairs.upper,
  trajectory_pairs.age_sex_ratio,
  trajectory_pairs.age_sex_lower,
  trajectory_pairs.age_sex_upper,
  trajectory_pairs.p_value,
  trajectory_pairs.q_value,
  trajectory_pairs.reverse_ratio,
  trajectory_pairs.order_q_value,
  trajectory_pairs.directed
FROM work.trajectory_pairs
LEFT OUTER JOIN titles ON trajectory_pairs.earlier = titles.category
LEFT OUTER JOIN titles AS titles_2 ON trajectory_pairs.later = titles_2.category
