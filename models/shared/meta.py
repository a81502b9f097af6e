"""The warehouse's record of itself. A refresh fills these tables; no step does."""

from comorbase.modeling.definitions import declare

RUN_ID = "INTEGER The refresh, counted from 1."

declare(
    "meta.format",
    "Marks the file as a comorbase warehouse.",
    version="INTEGER Version of the file's format.",
)

declare(
    "meta.views",
    "Every view, table and macro that a refresh makes.",
    name="VARCHAR Its name, with the schema.",
    kind="VARCHAR view, table or macro.",
    version="INTEGER Goes up when its SQL or columns change.",
    description="VARCHAR What it holds.",
    sql="VARCHAR The SQL that made it; null for a table that Python computed.",
    upstream="VARCHAR[] The views and tables that it is made from.",
    step="VARCHAR The step that made it.",
    rows="BIGINT Number of rows, for a table.",
)

declare(
    "meta.view_history",
    "Each definition that a view has had in this warehouse.",
    name="VARCHAR The view's name, with the schema.",
    version="INTEGER Its version.",
    run_id="INTEGER The refresh that first used this definition.",
    sql="VARCHAR Its SQL then.",
)

declare(
    "meta.runs",
    "Each refresh that published this warehouse.",
    run_id=RUN_ID,
    started="TIMESTAMP When it began, in UTC.",
    finished="TIMESTAMP When it ended, in UTC.",
    seconds="DOUBLE How long it took.",
    study="VARCHAR The text of the study file. A first comment names any section that --select passed over.",
    settings="JSON Every setting behind the tables, defaults included. held_back lists what --select held.",
    inputs="JSON SHA-256 of each input file, by path.",
    libraries="JSON Versions of comorbase, Python and the libraries, behind the steps that have this run_id.",
    timings="JSON Seconds taken by each step that ran.",
)

declare(
    "meta.steps",
    "The steps behind the present tables.",
    step="VARCHAR The step's name.",
    run_id="INTEGER The refresh in which it last ran.",
    seconds="DOUBLE How long it took then.",
    skipped="VARCHAR Why it gave no result, if it gave none.",
    record="JSON Its fingerprint and outputs, from which a refresh decides whether to run it again.",
)

declare(
    "meta.notes",
    "What the steps had to say: output that was left out and why, and settings that were adjusted.",
    step="VARCHAR The step's name.",
    subject="VARCHAR What the note is about.",
    message="VARCHAR The note.",
)

declare(
    "meta.size_history",
    "Sizes of tables, cohorts and clusterings after each refresh.",
    run_id=RUN_ID,
    measure="VARCHAR What is counted.",
    subject="VARCHAR The table, cohort or clustering.",
    size="BIGINT The count.",
)
