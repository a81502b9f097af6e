-- work.export_trajectories_pairs: view, version 1, compiled from models/trajectories/exports.py
-- The ordered pairs.
-- Reads: trajectories.pairs, work.trajectory_pairs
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
--   reverse_persons [BIGINT] Persons who took the reverse order.

SELECT
  pairs.earlier,
  pairs.earlier_title,
  pairs.later,
  pairs.later_title,
  pairs.persons,
  pairs.expected,
  pairs.rate_ratio,
  pairs.lower,
  pairs.upper,
  pairs.age_sex_ratio,
  pairs.age_sex_lower,
  pairs.age_sex_upper,
  pairs.p_value,
  pairs.q_value,
  pairs.reverse_ratio,
  pairs.order_q_value,
  pairs.directed,
  trajectory_pairs.persons AS reverse_persons
FROM trajectories.pairs
LEFT OUTER JOIN work.trajectory_pairs
  ON pairs.earlier = trajectory_pairs.later AND pairs.later = trajectory_pairs.earlier
