"""The instances that the risk models learn from, and their split by person."""

import ibis
import ibis.expr.types as ir

from comorbase.analyses.risk.settings import Risk
from comorbase.modeling.definitions import declare, declare_settings, model, ref
from comorbase.models.shared.coverage import DEATH_RULE, deaths_known, with_period
from comorbase.models.shared.expressions import add_days, draw

OUTCOME = "VARCHAR The outcome's name."
DATES = ["observation_start", "observation_end", "target_start", "target_end"]
ENDS = ["death_date", "observed_to", "followed_to"]

declare_settings(
    "settings.risk_split",
    "One row on how persons are split.",
    Risk,
    "test_from",
    seed="INTEGER The study's seed.",
    train_below="VARCHAR Persons whose draw lies below this are for training.",
    validation_below="VARCHAR Other persons whose draw lies below this are for validation.",
    late_entrants="BOOLEAN Whether the test persons are those whose first window ends on or after test_from.",
)

declare(
    "settings.risk_outcomes",
    "The outcomes of the risk models.",
    outcome=OUTCOME,
    definition="VARCHAR What counts as the outcome.",
    is_death="BOOLEAN Whether the outcome is death, which may be known for longer than diagnoses.",
    has_history="BOOLEAN Whether an earlier record makes a later one a repeat; not so for stays and death.",
    outcome_free="BOOLEAN Whether instances with an earlier record of the outcome are left out.",
    recorded_from="DATE First day of the outcome's registers, if they begin later than the others.",
    recorded_to="DATE Their last day if they end sooner, or the day before the cohort's follow_up_end.",
)

declare(
    "work.risk_outcome_events",
    "The days on which each outcome is recorded, for everyone who ever enters the cohort.",
    outcome=OUTCOME,
    person_key="INTEGER The person's number in this build.",
    date="DATE Day of the event.",
)


@model("work.risk_person_splits", columns={"split": "train, validation or test. A person is in one only."})
def person_splits() -> ir.Table:
    """The split of each person in the cohort, from a hash of the seed and their id."""
    members = ref("work.risk_members")
    rows = members.group_by("person_key").aggregate(first_end=members.observation_end.min())
    rows = rows.join(ref("store.persons").select("person_key", "person_id"), "person_key")
    rows = rows.cross_join(ref("settings.risk_split"))
    lot = draw(rows.seed, rows.person_id, "risk")
    split = ibis.cases(
        (rows.late_entrants & (rows.first_end >= rows.test_from), "test"),
        (lot < rows.train_below, "train"),
        (lot < rows.validation_below, "validation"),
        else_="test",
    )
    return rows.select("person_key", split=split)


@model(
    "work.risk_horizon",
    columns={
        "records_to": "Last day on which anyone's events are recorded; null for a shifted calendar.",
        "deaths_to": "Last day on which anyone is known to live; null for a shifted calendar.",
    },
)
def horizon() -> ir.Table:
    """Where the data end. A window that runs past it would keep only those who die in it, so it keeps nobody."""
    persons, source = ref("store.persons"), ref("store.source")
    ends = persons.aggregate(
        last_record=persons.observed_to.max(), last_alive=persons.followed_to.max(where=persons.death_date.isnull())
    )
    ends = ends.cross_join(source)
    known, records_to = ends.calendar != "shifted", ends.data_end.fill_null(ends.last_record)
    return ends.select(
        records_to=known.ifelse(records_to, ibis.null()),
        deaths_to=known.ifelse(ends.last_alive.fill_null(records_to), ibis.null()),
    )


@model(
    "work.risk_deaths_known",
    columns={
        "day": "Last day of an observation.",
        "known_to": "Last day on which a death would be known, even with no further stay.",
    },
)
def known_deaths() -> ir.Table:
    """For how long a death is known after each observation, where the source has death_follow_up_days."""
    rows = ref("work.risk_members").cross_join(ref("settings.risk_cohort").select(*DEATH_RULE))
    return deaths_known(rows.mutate(last_day=add_days(rows.observation_end, -1)), "last_day")


@model(
    "work.risk_coverage",
    columns={
        "from_start": "Whether the person is covered from the observation's start, without a gap.",
        "to_end": "Whether the person is covered at the observation's end, or at their death.",
        "alive": "Whether the person is alive at the target window's start.",
        "covered": "Whether that period of coverage lasts until the target window, and the data hold all of it.",
        "followed": "The same for deaths, which may be known for longer.",
    },
)
def coverage() -> ir.Table:
    """The cohort's windows, each with the period of coverage in which its observation ends."""
    rows = ref("work.risk_members").join(
        ref("store.persons").select("person_key", "person_id", "death_date"), "person_key"
    )
    last = add_days(rows.observation_end, -1)
    rows = with_period(rows.mutate(last_day=ibis.least(last, rows.death_date.fill_null(last))), "last_day")
    known = ref("work.risk_deaths_known")
    rows = rows.left_join(known, ["person_key", rows.last_day == known.day])
    rows = rows.cross_join(ref("work.risk_horizon")).cross_join(ref("work.extent"))
    rows = rows.mutate(followed_to=(rows.known_to < rows.followed_to).ifelse(rows.known_to, rows.followed_to))
    # The first record may come some days after the registry's first.
    too_early = (rows.records_begin.truncate("M") > rows.observation_start).fill_null(False)

    def reaches(last_day: ir.DateValue, horizon: ir.DateValue) -> ir.BooleanValue:
        begun = (add_days(last_day, 1) >= rows.target_start).fill_null(False)
        return begun & (add_days(horizon, 1) >= rows.target_end).fill_null(True)

    return rows.select(
        *["person_key", "person_id", "number", *DATES, "since", *ENDS],
        from_start=(rows.observed_from <= rows.observation_start) & ~too_early,
        to_end=rows.observed_to.notnull(),
        alive=(rows.death_date >= rows.target_start).fill_null(True),
        covered=reaches(rows.observed_to, rows.records_to),
        followed=reaches(rows.followed_to, rows.deaths_to),
    )


@model(
    "work.risk_candidates",
    columns={"passed": "How many of the first four rules of risk.attrition the window passes, in their order."},
)
def candidates() -> ir.Table:
    """The cohort's windows, with how far each gets towards being an instance."""
    outcomes = ref("settings.risk_outcomes")
    rows = ref("work.risk_coverage").cross_join(ref("settings.risk_windows").select("anchor").distinct())
    rows = rows.cross_join(outcomes.aggregate(predicts_death=outcomes.is_death.any()))
    observed = (rows.from_start | (rows.anchor != "calendar")) & rows.to_end
    passed = ibis.cases(
        (~observed.fill_null(False), 1),
        (~rows.alive, 2),
        (rows.covered | (rows.followed & rows.predicts_death), 4),
        else_=3,
    )
    return rows.select(
        "person_key", "person_id", "number", *DATES, "since", *ENDS, "covered", "followed", passed=passed
    )


@model(
    "work.risk_instances",
    stored=True,
    portable=True,
    columns={"instance_key": "The instance's number, from 0 in the order of person and observation end."},
)
def keyed_instances() -> ir.Table:
    """The windows that pass, numbered."""
    rows = ref("work.risk_candidates")
    rows = rows.filter(rows.passed == 4).drop("passed")
    key = ibis.row_number().over(order_by=["person_key", "observation_end"])
    return rows.select(key.cast("int32").name("instance_key"), *rows.columns)


@model("work.risk_splits", stored=True, portable=True)
def splits() -> ir.Table:
    """The split of each instance. Split by time, only test instances have a label dated on or after the day."""
    rows = ref("work.risk_instances").join(ref("work.risk_person_splits"), "person_key")
    rows = rows.cross_join(ref("settings.risk_split"))
    fits = (rows.split == "test").ifelse(rows.observation_end >= rows.test_from, rows.target_end <= rows.test_from)
    return rows.filter(rows.test_from.isnull() | fits).select("instance_key", "split")


@model("risk.instances")
def instances() -> ir.Table:
    """One row for each person and window: an observation, a buffer, and the target window. Windows are half-open."""
    rows = ref("work.risk_instances").join(ref("work.risk_splits"), "instance_key")
    return rows.select("person_id", *DATES, "split", "number")
