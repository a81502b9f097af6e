-- work.coverage_end: table, version 1, compiled from models/shared/coverage.py
-- One row: whether coverage has a known end. One that is given, but is a record's day for most of the living, is not known: many extracts from one hospital are made so. Both columns are null where the calendar has no dates.
-- Reads: store.persons, store.source, work.ending_on_a_record
--   records_unknown [TEXT] Why the end of coverage is not known for records, and the line to add; null if it is.
--   deaths_unknown [TEXT] The same for deaths, which may be known for longer.

WITH persons_filtered AS (
  SELECT *
  FROM store.persons
  WHERE NOT died AND observed_to IS NOT NULL
),
most_of_the_living AS (
  SELECT
    COUNT(*) FILTER(WHERE
      COALESCE(persons_filtered.observed_to < source.data_end, TRUE)
      AND persons_filtered.person_key IN (
        SELECT *
        FROM work.ending_on_a_record
      )) * 2 > COUNT(*) AS cut,
    COUNT(*) FILTER(WHERE
      persons_filtered.followed_to > persons_filtered.observed_to) * 2 > COUNT(*) AS deaths_apart
  FROM persons_filtered
  CROSS JOIN store.source
)
SELECT
  CASE
    WHEN source.calendar IN ('shared', 'shifted')
    AND (
      NOT source.coverage_given OR most_of_the_living.cut
    ) THEN 'Coverage ends at each person''s last record, so those who stayed well drop out and rates would be too high. ' || CASE
      WHEN source.calendar = 'shifted' THEN 'Add columns.observed_to = "COLUMN" under [source.persons], naming the day on which each person left.'
      WHEN source.coverage_given THEN 'Leave out observed_to, which only repeats the last record, and add data_end = YYYY-MM-DD under [source], with the last day that the registry covers.'
      ELSE 'Add data_end = YYYY-MM-DD under [source], with the last day that the registry covers.'
    END
  END AS records_unknown,
  CASE
    WHEN source.calendar IN ('shared', 'shifted')
    AND (NOT source.coverage_given OR most_of_the_living.cut)
    AND NOT most_of_the_living.deaths_apart THEN 'Coverage ends at each person''s last record, so those who stayed well drop out and rates would be too high. ' || CASE
      WHEN source.calendar = 'shifted' THEN 'Add death_follow_up_days = DAYS under [source], with the days after the last stay for which a death is known.'
      WHEN source.coverage_given THEN 'Leave out observed_to, which only repeats the last record, and add data_end = YYYY-MM-DD under [source], with the last day that the registry covers.'
      ELSE 'Add data_end = YYYY-MM-DD under [source], with the last day that the registry covers.'
    END
  END AS deaths_unknown
FROM store.source
CROSS JOIN most_of_the_living
