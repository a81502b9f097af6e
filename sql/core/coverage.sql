-- core.coverage: view, version 1, compiled from models/registry/core.py
-- One row per unbroken period in which a person's events would be recorded. A person's periods never touch.
-- Reads: store.coverage, store.persons
--   person_id [TEXT] The person's id, exactly as given.
--   observed_from [DATE] First day on which the person's events would be recorded.
--   observed_to [DATE] Last day on which the person's events would be recorded; at most the day of death.
--   followed_to [DATE] Last day on which it is known whether the person lives; at most the day of death.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.

SELECT
  persons.person_id,
  coverage.observed_from,
  coverage.observed_to,
  coverage.followed_to,
  coverage.person_key
FROM store.coverage
INNER JOIN store.persons ON coverage.person_key = persons.person_key
