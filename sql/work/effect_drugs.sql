-- work.effect_drugs: portable table, version 1, compiled from models/effects/history.py
-- The drug groups that each entry had before its index day, but for the drugs that decide its arm.
-- Reads: store.drugs, work.effect_defining, work.effect_entries
--   entry_key [INT] The entry's number in this build, unique over all comparisons. Not stable.
--   drug [TEXT] The ATC group, or the name of a drug that has no code.

WITH effect_defining_filtered AS (
  SELECT *
  FROM work.effect_defining
  WHERE kind = 'drug'
),
earlier_purchases AS (
  SELECT effect_entries.effect, effect_entries.entry_key, drugs.atc, drugs.name
  FROM store.drugs
  INNER JOIN work.effect_entries ON drugs.person_key = effect_entries.person_key
  WHERE drugs.date < effect_entries.index_date
),
other_atc AS (
  SELECT earlier_purchases.effect, earlier_purchases.entry_key, earlier_purchases.atc, earlier_purchases.name
  FROM earlier_purchases
  ANTI JOIN effect_defining_filtered
    ON earlier_purchases.effect = effect_defining_filtered.effect
    AND earlier_purchases.atc = effect_defining_filtered.code
),
other_name AS (
  SELECT other_atc.effect, other_atc.entry_key, other_atc.atc, other_atc.name
  FROM other_atc
  ANTI JOIN effect_defining_filtered
    ON other_atc.effect = effect_defining_filtered.effect
    AND other_atc.name = effect_defining_filtered.code
)
SELECT DISTINCT
  entry_key,
  COALESCE(
    SUBSTRING(atc, CASE WHEN 0 + 1 >= 1 THEN 0 + 1 ELSE 0 + 1 + LENGTH(atc) END, 5),
    LOWER(name)
  ) AS drug
FROM other_name
