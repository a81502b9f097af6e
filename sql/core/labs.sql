-- core.labs: view, version 2, compiled from models/registry/core.py
-- One row per numeric lab result.
-- Reads: store.labs, store.persons
--   person_id [TEXT] The person's id, exactly as given.
--   date [DATE] Day of the sample.
--   test [TEXT] Name of the test, with its specimen where the source gives one.
--   value [DOUBLE] The result.
--   unit [TEXT] Unit of the value; empty where none is given. Different units are never pooled.
--   comparator [TEXT] <, <=, > or >= where the value is a limit; otherwise null.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.

SELECT persons.person_id, labs.date, labs.test, labs.value, labs.unit, labs.comparator, labs.person_key
FROM store.labs
INNER JOIN store.persons ON labs.person_key = persons.person_key
