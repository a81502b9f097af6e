"""Who is in each cohort, and who was left out."""

from comorbase.modeling.definitions import declare

COHORT = "VARCHAR The cohort's name in the study file."
ENTRY_KEY = "INTEGER The entry's number in this build, unique over all cohorts. Not stable."

declare(
    "cohorts.members",
    "One row per entry into a cohort. A person has several where the cohort takes every occurrence.",
    cohort=COHORT,
    entry_key=ENTRY_KEY,
    person_key="INTEGER The person's number in this build. Not stable.",
    person_id="VARCHAR The person's id, exactly as given.",
    entry="INTEGER The entry's place among the person's entries into this cohort, from 1.",
    index_date="DATE Day of the entry event; null where the calendar is order or none.",
    stay_key="BIGINT The index stay's number in store.stays: the last stay of a merged episode, null outside a stay.",
    index_sequence="INTEGER The index stay's place among the person's stays.",
    sex="VARCHAR F, M, or null where unknown.",
    age="INTEGER Age in completed years at entry.",
)

declare(
    "cohorts.index_stays",
    "The stays in which each entry event was recorded: one, or all those of a merged episode.",
    entry_key=ENTRY_KEY,
    stay_key="BIGINT The stay's number in store.stays.",
)

declare(
    "cohorts.attrition",
    "How many are left after each of a cohort's criteria, applied in turn.",
    cohort=COHORT,
    step="INTEGER The criterion's place, from 0 for everyone in the registry.",
    rule="VARCHAR The criterion, in words.",
    persons="BIGINT Persons with an entry that meets this criterion and all before it.",
    entries="BIGINT Entries that meet this criterion and all before it; null at step 0.",
)

declare(
    "cohorts.covariates",
    "Whether each entry meets each of the cohort's named covariate rules.",
    cohort=COHORT,
    entry_key=ENTRY_KEY,
    person_id="VARCHAR The person's id, exactly as given.",
    covariate="VARCHAR The covariate's name in the study file.",
    present="BOOLEAN Whether the entry meets the rule.",
)

declare(
    "work.cohort_listed",
    "The persons and dates of the tables that cohorts are entered from.",
    cohort=COHORT,
    person_key="INTEGER The person's number in this build. Not stable.",
    index_date="DATE The day that the table gives.",
)
