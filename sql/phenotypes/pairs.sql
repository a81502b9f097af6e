-- phenotypes.pairs: view, version 2, compiled from models/phenotypes/pairs.py
-- Pairs of categories in the phenotype cohort, over the feature and target periods, in any role.
-- Reads: codes.categories, codes.dagger_pairs, work.pair_categories, work.pair_estimates, work.pair_persons, work.pair_tests
--   category_a [TEXT] The category that is first by name.
--   title_a [TEXT] What category_a means.
--   category_b [TEXT] The other category.
--   title_b [TEXT] What category_b means.
--   persons_both [BIGINT] Persons who have both.
--   only_a [BIGINT] Persons who have category_a and not category_b.
--   only_b [BIGINT] Persons who have category_b and not category_a.
--   neither [BIGINT] Persons who have neither.
--   expected [DOUBLE] Persons who would have both by chance, given age and sex.
--   relative_risk [DOUBLE] Persons with both over the number that chance would give; not adjusted.
--   phi [DOUBLE] Pearson's correlation of having the one and having the other.
--   odds_ratio [DOUBLE] The odds ratio of the 2x2 table, not adjusted; null if infinite.
--   adjusted_odds_ratio [DOUBLE] Mantel-Haenszel odds ratio over the strata of age and sex; null if 0 or infinite.
--   adjusted_lower [DOUBLE] Its lower 95% limit (Robins, Breslow and Greenland).
--   adjusted_upper [DOUBLE] Its upper 95% limit.
--   p_value [DOUBLE] Two-sided Mantel-Haenszel test, adjusted for age and sex; exact (mid-p) where persons are few.
--   q_value [DOUBLE] Benjamini-Hochberg over all pairs of the categories; those that are not listed count as p = 1.
--   a_first [BIGINT] Persons whose first day with category_a is before their first with category_b.
--   b_first [BIGINT] Persons whose first day with category_b is before their first with category_a.
--   same_day [BIGINT] Persons who first have both on one day. All three are null without dates.
--   order_p_value [DOUBLE] Exact two-sided test that either category is as likely to come first.
--   order_q_value [DOUBLE] Benjamini-Hochberg for order_p_value, over the listed pairs.
--   came_first [TEXT] The category that more often comes first, where order_q_value is below 0.05.
--   dagger_asterisk [BOOLEAN] Whether the two are a dagger and asterisk pair: one disease under two codes.

WITH everyone AS (
  SELECT COUNT(*) AS n
  FROM work.pair_persons
),
daggers AS (
  SELECT DISTINCT
    LEAST(dagger, asterisk) AS category_a,
    GREATEST(dagger, asterisk) AS category_b,
    TRUE AS marked
  FROM codes.dagger_pairs
),
titled AS (
  SELECT pair_categories.key, pair_categories.category, categories.title, pair_categories.persons
  FROM work.pair_categories
  LEFT OUTER JOIN codes.categories ON pair_categories.category = categories.category
)
SELECT
  titled.category AS category_a,
  titled.title AS title_a,
  titled_2.category AS category_b,
  titled_2.title AS title_b,
  pair_estimates.persons_both,
  titled.persons - pair_estimates.persons_both AS only_a,
  titled_2.persons - pair_estimates.persons_both AS only_b,
  everyone.n - titled.persons - titled_2.persons + pair_estimates.persons_both AS neither,
  pair_estimates.expected,
  pair_estimates.persons_both * everyone.n / (titled.persons * titled_2.persons) AS relative_risk,
  (
    pair_estimates.persons_both * everyone.n - titled.persons * titled_2.persons
  ) / NULLIF(
    SQRT(titled.persons * (
      everyone.n - titled.persons
    )) * SQRT(titled_2.persons * (everyone.n - titled_2.persons)),
    0
  ) AS phi,
  pair_estimates.persons_both * (
    everyone.n - titled.persons - titled_2.persons + pair_estimates.persons_both
  ) / NULLIF(
    (titled.persons - pair_estimates.persons_both) * (titled_2.persons - pair_estimates.persons_both),
    0
  ) AS odds_ratio,
  pair_estimates.adjusted_odds_ratio,
  pair_estimates.adjusted_lower,
  pair_estimates.adjusted_upper,
  pair_tests.p_value,
  pair_tests.q_value,
  CASE
    WHEN pair_estimates.a_first + pair_estimates.b_first + pair_estimates.same_day = pair_estimates.persons_both THEN pair_estimates.a_first
  END AS a_first,
  CASE
    WHEN pair_estimates.a_first + pair_estimates.b_first + pair_estimates.same_day = pair_estimates.persons_both THEN pair_estimates.b_first
  END AS b_first,
  CASE
    WHEN pair_estimates.a_first + pair_estimates.b_first + pair_estimates.same_day = pair_estimates.persons_both THEN pair_estimates.same_day
  END AS same_day,
  pair_tests.order_p_value,
  pair_tests.order_q_value,
  CASE
    WHEN pair_tests.order_q_value < 0.05 THEN CASE
      WHEN pair_estimates.a_first > pair_estimates.b_first THEN titled.category
      ELSE titled_2.category
    END
  END AS came_first,
  daggers.marked IS NOT NULL AS dagger_asterisk
FROM work.pair_estimates
INNER JOIN work.pair_tests
  ON pair_estimates.key_a = pair_tests.key_a
  AND pair_estimates.key_b = pair_tests.key_b
INNER JOIN titled ON pair_estimates.key_a = titled.key
INNER JOIN titled AS titled_2 ON pair_estimates.key_b = titled_2.key
CROSS JOIN everyone
LEFT OUTER JOIN daggers ON titled.category = daggers.category_a AND titled_2.category = daggers.category_b
