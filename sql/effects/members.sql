-- effects.members: view, version 2, compiled from models/effects/members.py
-- One row per entry that is compared. Matching on the propensity score leaves out those who find no match.
-- Reads: work.effect_entries, work.effect_weights
--   effect [TEXT] The comparison's name in the study file.
--   set_id [INT] The matched set, from 1; null where there are no sets.
--   person_id [TEXT] The person's id, exactly as given.
--   index_date [DATE] Day of entry. A comparator from the population has that of the set's exposed entry.
--   arm [TEXT] exposed or comparator.
--   entry_key [INT] The entry's number in this build, unique over all comparisons. Not stable.
--   sex [TEXT] F, M, or null where unknown.
--   age [INT] Age in completed years at entry.
--   propensity [DOUBLE] The chance of being in the exposed arm, given what is adjusted for.
--   weight [DOUBLE] The entry's weight in adjusted risks, and in the adjusted ratio of overlap and matching.

WITH effect_entries_rows AS (
  SELECT effect_entries.* EXCLUDE (set_id)
  FROM work.effect_entries
),
effect_entries_joined AS (
  SELECT
    effect_entries_rows.effect,
    effect_entries_rows.arm,
    effect_entries_rows.entry_key,
    effect_entries_rows.person_key,
    effect_entries_rows.person_id,
    effect_entries_rows.index_date,
    effect_entries_rows.stay_key,
    effect_entries_rows.index_sequence,
    effect_entries_rows.sex,
    effect_entries_rows.age,
    effect_entries_rows.exposed_on,
    effect_weights.set_id,
    effect_weights.propensity,
    effect_weights.weight
  FROM effect_entries_rows
  INNER JOIN work.effect_weights ON effect_entries_rows.entry_key = effect_weights.entry_key
)
SELECT effect, set_id, person_id, index_date, arm, entry_key, sex, age, propensity, weight
FROM effect_entries_joined
WHERE NOT (weight IS NOT DISTINCT FROM 0)
