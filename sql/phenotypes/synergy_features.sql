-- phenotypes.synergy_features: view, version 2, compiled from models/phenotypes/synergy.py
-- One row per pair of categories in phenotypes.synergies.
-- Reads: phenotypes.synergies
--   rank [BIGINT] The pair's place by its best target, from 1. The figures are that target's.
--   feature [TEXT] The two categories, joined by a space.
--   targets [TEXT] The pair's targets, the best first.
--   synergy [DOUBLE] In decibans, the adjusted odds ratio of both against neither, less those of each alone. A protective part counts as no effect.
--   lower [DOUBLE] Lower 95% limit of the synergy.
--   upper [DOUBLE] Upper 95% limit of the synergy.
--   q_value [DOUBLE] Benjamini-Hochberg, over all the screened pairs and targets.
--   lift [DOUBLE] The paper's lift of the same pair and target, in decibans. It counts old diagnoses too.
--   support [BIGINT] Persons of the cohort who have both in the feature period.
--   persons [BIGINT] Those of them who get it.
--   odds_factor [DOUBLE] The synergy as a factor on the odds.

WITH best AS (
  SELECT feature, MIN(rank) AS rank, LISTAGG(target, ' ' ORDER BY rank ASC) AS targets
  FROM phenotypes.synergies
  GROUP BY 1
)
SELECT
  ROW_NUMBER() OVER (
    ORDER BY synergies.rank ASC
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  ) - 1 + 1 AS rank,
  synergies.feature,
  best.targets,
  synergies.synergy,
  synergies.lower,
  synergies.upper,
  synergies.q_value,
  synergies.lift,
  synergies.support,
  synergies.persons,
  POWER(10, (synergies.synergy / 10)) AS odds_factor
FROM phenotypes.synergies
INNER JOIN best ON synergies.feature = best.feature AND synergies.rank = best.rank
