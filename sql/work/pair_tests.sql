-- work.pair_tests: table, version 1, compiled from models/phenotypes/pairs.py
-- The tests of the listed pairs.
--   key_a [INTEGER] The first category's number.
--   key_b [INTEGER] The second category's number, which is higher.
--   p_value [DOUBLE] Two-sided Mantel-Haenszel test, adjusted for age and sex; exact (mid-p) where persons are few.
--   q_value [DOUBLE] Benjamini-Hochberg over all pairs of the categories; those that are not listed count as p = 1.
--   order_p_value [DOUBLE] Exact two-sided test that either category is as likely to come first.
--   order_q_value [DOUBLE] Benjamini-Hochberg for order_p_value, over the listed pairs.

-- A Python step fills this table.
