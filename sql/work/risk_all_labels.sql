-- work.risk_all_labels: portable table, version 3, compiled from models/risk/labels.py
-- What became of each instance, for each outcome that its target window is covered for.
-- Reads: settings.risk_outcomes, work.risk_instances, work.risk_sightings, work.risk_splits
--   outcome [TEXT] The outcome's name.
--   instance_key [INT] The instance's number, from 0 in the order of person and observation end.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   split [TEXT] train, validation or test. A person is in one only.
--   prior_outcome [BOOLEAN] Whether the outcome was recorded before the observation's end. Never so for stays and death.
--   label [TINYINT] 1 if the outcome is recorded in the target window, else 0: also after a death, or if censored.
--   censored [BOOLEAN] Whether coverage ends within the target window, before any outcome or death.
--   days [INT] Days of the target window up to and including the outcome, the death or the end of coverage.
--   clear_days [INT] Days after the observation that the person got through alive, covered and without the outcome.
--   used [BOOLEAN] Whether the outcome's models are for the instance.

WITH risk_instances_joined AS (
  SELECT
    risk_instances.instance_key,
    risk_instances.person_key,
    risk_instances.person_id,
    risk_instances.number,
    risk_instances.observation_start,
    risk_instances.observation_end,
    risk_instances.target_start,
    risk_instances.target_end,
    risk_instances.since,
    risk_instances.death_date,
    risk_instances.observed_to,
    risk_instances.followed_to,
    risk_instances.covered,
    risk_instances.followed,
    risk_splits.split,
    risk_outcomes.outcome,
    risk_outcomes.definition,
    risk_outcomes.is_death,
    risk_outcomes.has_history,
    risk_outcomes.outcome_free,
    risk_outcomes.recorded_from,
    risk_outcomes.recorded_to
  FROM work.risk_instances
  INNER JOIN work.risk_splits ON risk_instances.instance_key = risk_splits.instance_key
  CROSS JOIN settings.risk_outcomes
),
risk_instances_filtered AS (
  SELECT *
  FROM risk_instances_joined
  WHERE
    CASE WHEN is_death THEN followed ELSE covered END
    AND NOT COALESCE(
      CASE WHEN has_history THEN observation_start ELSE target_start END < recorded_from
      OR CAST(CAST(target_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE) > recorded_to,
      FALSE
    )
),
followed_up AS (
  SELECT
    risk_instances_filtered.outcome,
    risk_instances_filtered.instance_key,
    risk_instances_filtered.person_key,
    risk_instances_filtered.split,
    risk_instances_filtered.outcome_free,
    risk_sightings.hit,
    risk_sightings.next,
    risk_instances_filtered.death_date,
    risk_instances_filtered.observation_end,
    risk_instances_filtered.target_start,
    risk_instances_filtered.target_end,
    LEAST(
      CASE
        WHEN risk_instances_filtered.is_death THEN risk_instances_filtered.followed_to
        ELSE risk_instances_filtered.observed_to
      END,
      CAST(CAST(risk_instances_filtered.target_end AS TIMESTAMP) + INTERVAL '-1' DAY AS DATE)
    ) AS last_day,
    risk_instances_filtered.has_history AND COALESCE(risk_sightings.earlier, FALSE) AS prior_outcome
  FROM risk_instances_filtered
  LEFT OUTER JOIN work.risk_sightings
    ON risk_instances_filtered.outcome = risk_sightings.outcome
    AND risk_instances_filtered.instance_key = risk_sightings.instance_key
)
SELECT
  outcome,
  instance_key,
  person_key,
  split,
  prior_outcome,
  CAST(COALESCE(hit <= last_day, FALSE) AS TINYINT) AS label,
  NOT COALESCE(hit <= last_day, FALSE)
  AND NOT COALESCE(death_date <= last_day, FALSE)
  AND CAST(CAST(last_day AS TIMESTAMP) + INTERVAL '1' DAY AS DATE) < target_end AS censored,
  CAST(DATE_DIFF(
    'DAY',
    target_start,
    CASE WHEN COALESCE(hit <= last_day, FALSE) THEN hit ELSE last_day END
  ) + 1 AS INT) AS days,
  CAST(DATE_DIFF(
    'DAY',
    observation_end,
    LEAST(
      CAST(CAST(last_day AS TIMESTAMP) + INTERVAL '1' DAY AS DATE),
      COALESCE(next, CAST(CAST(last_day AS TIMESTAMP) + INTERVAL '1' DAY AS DATE)),
      COALESCE(death_date, CAST(CAST(last_day AS TIMESTAMP) + INTERVAL '1' DAY AS DATE))
    )
  ) AS INT) AS clear_days,
  NOT (outcome_free AND prior_outcome) AS used
FROM followed_up
