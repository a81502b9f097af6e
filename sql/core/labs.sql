-- core.labs: view, version 1, compiled from models/registry/core.py
-- One row per numeric lab result.
-- Reads: store.labs, store.persons
--   person_id [TEXT] The person's id, exactly as given.
--   date [DATE] Day of the sample.
--   test [TEXT] Name of the test, with its specimen where the source gives one.
--   value [DOUBLE] The result.
--   unit [TEXT] Unit of the value; empty where none is given. Different units are never pooled.
--   comparator [TEXT] <, <=, > or >= where the value is a limit; otherwise null.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.

SELECT
  t5.person_id,
  t5.date,
  t5.test,
  t5.value,
  t5.unit,
  t5.comparator,
  t5.person_key
FROM (
  SELECT
    labs.person_key,
    labs.date,
    labs.test,
    labs.unit,
    labs.value,
    labs.comparator,
    t4.person_id
  FROM store.labs AS labs
  INNER JOIN (
    SELECT
      persons.person_key,
      persons.person_id
    FROM store.persons AS persons
  ) AS t4
    ON labs.person_key = t4.person_key
) AS t5
