-- phenotypes.pairs: view, version 2, compiled from models/phenotypes/pairs.py
-- Pairs of categories in the phenotype cohort, over the feature and target periods, in any role.
-- Reads: codes.categories, codes.dagger_pairs, work.pair_estimates
--   category_a [TEXT] The category that is first by name.
--   title_a [TEXT] What category_a means.
--   category_b [TEXT] The other category.
--   title_b [TEXT] What category_b means.
--   persons_both [BIGINT] Persons who have both.
--   only_a [BIGINT] Persons who have category_a and not category_b.
--   only_b [BIGINT] Persons who have category_b and not category_a.
--   neither [BIGINT] Persons who have neither.
--   expected [DOUBLE] How many would have both by chance, given age, sex and the number of other categories.
--   relative_risk [DOUBLE] Persons with both over the number that chance would give; not adjusted.
--   phi [DOUBLE] Pearson's correlation of having the one and having the other.
--   odds_ratio [DOUBLE] The odds ratio of the 2x2 table, not adjusted; null if infinite.
--   adjusted_odds_ratio [DOUBLE] Mantel-Haenszel odds ratio over strata of age, sex and the number of other categories; null if 0 or infinite.
--   adjusted_lower [DOUBLE] Its lower 95% limit (Robins, Breslow and Greenland).
--   adjusted_upper [DOUBLE] Its upper 95% limit.
--   age_sex_odds_ratio [DOUBLE] The same over age and sex alone, which leaves in how often a person is seen.
--   age_sex_lower [DOUBLE] Its lower 95% limit.
--   age_sex_upper [DOUBLE] Its upper 95% limit.
--   p_value [DOUBLE] Two-sided test that adjusted_odds_ratio lies beyond the margin around 1. It counts only if age_sex_odds_ratio lies on the same side.
--   q_value [DOUBLE] Benjamini-Hochberg over all pairs of the categories; those that are not listed count as p = 1.
--   a_first [BIGINT] Persons whose first day with category_a is before their first with category_b.
--   b_first [BIGINT] Persons whose first day with category_b is before their first with category_a.
--   same_day [BIGINT] Persons who first have both on one day. All three are null without dates.
--   dagger_asterisk [BOOLEAN] Whether the two are a dagger and asterisk pair: one disease under two codes.

WITH daggers AS (
  SELECT DISTINCT
    LEAST(dagger, asterisk) AS category_a,
    GREATEST(dagger, asterisk) AS category_b,
    TRUE AS marked
  FROM codes.dagger_pairs
),
titles AS (
  SELECT category, MIN(title) AS title
  FROM codes.categories
  GROUP BY 1
),
with_margins AS (
  SELECT
    pair_estimates.category_a,
    pair_estimates.category_b,
    pair_estimates.persons_both,
    pair_estimates.only_a,
    pair_estimates.only_b,
    pair_estimates.neither,
    pair_estimates.expected,
    pair_estimates.adjusted_odds_ratio,
    pair_estimates.adjusted_lower,
    pair_estimates.adjusted_upper,
    pair_estimates.age_sex_odds_ratio,
    pair_estimates.age_sex_lower,
    pair_estimates.age_sex_upper,
    pair_estimates.p_value,
    pair_estimates.q_value,
    pair_estimates.a_first,
    pair_estimates.b_first,
    pair_estimates.same_day,
    titles.title AS title_a,
    titles_2.title AS title_b,
    daggers.marked,
    CAST(pair_estimates.persons_both AS DOUBLE) AS "both",
    CAST(pair_estimates.persons_both AS DOUBLE) + pair_estimates.only_a AS x,
    CAST(pair_estimates.persons_both AS DOUBLE) + pair_estimates.only_b AS y,
    CAST(pair_estimates.persons_both AS DOUBLE) + pair_estimates.only_a + pair_estimates.only_b + pair_estimates.neither AS n
  FROM work.pair_estimates
  LEFT OUTER JOIN titles ON pair_estimates.category_a = titles.category
  LEFT OUTER JOIN titles AS titles_2 ON pair_estimates.category_b = titles_2.category
  LEFT OUTER JOIN daggers
    ON pair_estimates.category_a = daggers.category_a
    AND pair_estimates.category_b = daggers.category_b
)
SELECT
  category_a,
  title_a,
  category_b,
  title_b,
  persons_both,
  only_a,
  only_b,
  neither,
  expected,
  "both" * n / (x * y) AS relative_risk,
  ("both" * n - x * y) / NULLIF(SQRT(x * (n - x) * y * (n - y)), 0) AS phi,
  "both" * neither / NULLIF(only_a * only_b, 0) AS odds_ratio,
  adjusted_odds_ratio,
  adjusted_lower,
  adjusted_upper,
  age_sex_odds_ratio,
  age_sex_lower,
  age_sex_upper,
  p_value,
  q_value,
  a_first,
  b_first,
  same_day,
  marked IS NOT NULL AS dagger_asterisk
FROM with_margins
