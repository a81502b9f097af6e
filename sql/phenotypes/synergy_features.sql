-- phenotypes.synergy_features: view, version 1, compiled from models/phenotypes/naive_bayes.py
-- The features by their mean lift over all their targets, as in the paper's first table.
-- Reads: phenotypes.synergies
--   rank [BIGINT] The feature's place by lift, from 1.
--   feature [TEXT] A set of items, sorted and joined by spaces.
--   lift [DOUBLE] Mean lift over the feature's targets, in decibans.
--   odds_factor [DOUBLE] That lift as a factor on the odds.
--   targets [TEXT] The feature's targets, by falling lift.
--   size [INT] Number of items.
--   parts [TEXT] The smaller features that it is compared with, joined by plus signs.
--   support [INT] Persons who have all of the feature's items in the feature period.
--   dagger_asterisk [BOOLEAN] Whether two of the feature's categories, or one and the target, are a dagger and asterisk pair: one disease under two codes.
--   repeats_category [BOOLEAN] Whether the feature holds one category twice, as primary and as secondary.

SELECT
  t2.rank,
  t2.feature,
  t2.lift,
  t2.odds_factor,
  t2.targets,
  t2.size,
  t2.parts,
  t2.support,
  t2.dagger_asterisk,
  t2.repeats_category
FROM (
  SELECT
    t1.feature,
    t1.size,
    t1.parts,
    t1.support,
    t1.repeats_category,
    t1.lift,
    t1.targets,
    t1.dagger_asterisk,
    (
      ROW_NUMBER() OVER (
        ORDER BY t1.lift DESC, t1.feature ASC
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
      ) - 1
    ) + 1 AS rank,
    POWER(10, (
      t1.lift / 10
    )) AS odds_factor
  FROM (
    SELECT
      synergies.feature,
      synergies.size,
      synergies.parts,
      synergies.support,
      synergies.repeats_category,
      CAST(ROUND(AVG(synergies.lift), 10) AS DOUBLE) AS lift,
      LISTAGG(synergies.target, ' ' ORDER BY synergies.lift DESC, synergies.target ASC) AS targets,
      BOOL_OR(CAST(synergies.dagger_asterisk AS BOOLEAN)) AS dagger_asterisk
    FROM phenotypes.synergies AS synergies
    GROUP BY
      1,
      2,
      3,
      4,
      5
  ) AS t1
) AS t2
